#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "core/io/droid/trajectory.h"
#include "core/io/files.h"
#include "core/io/streams/depth_png.h"
#include "tests/depth/libpng_writer.h"
#include "tests/support/program.h"
#include "tests/support/scratch_folder.h"

namespace rigfit::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using nlohmann::json;

struct Episode {
  explicit Episode(const std::string& width) {
    REQUIRE(run_rigfit({"simulate", "session", path, "--seed", "4", "--width", width, "--every", "27"}).status == 0);
  }

  ProgramRun calibrate(const std::vector<std::string>& options = {}) const {
    std::vector<std::string> arguments{"calibrate", path, "--out", folder / "out"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return run_rigfit(arguments);
  }
  json result() const { return json::parse(content_of(result_file)); }

  void blank(const std::string& serial) const {
    for (const fs::path& file : list_folder(path / "depth" / serial)) {
      DepthImage image = read_depth_png(file);
      image.values.assign(image.values.size(), 0);
      write_depth_png(file, image);
    }
  }

  ScratchFolder folder;
  fs::path path = folder / "Tue_Nov__7_14:55:32_2023";
  fs::path result_file = folder / "out/simulated+typical+4/calib_ba.json";
};

TEST_CASE("a simulated episode is calibrated, measured and evaluated") {
  const Episode episode("320");
  const ProgramRun run =
      episode.calibrate({"--config", episode.folder.write("my.json", R"({"surface": {"frames": 5}})")});
  REQUIRE(run.status == 0);
  CHECK_THAT(run.out, ContainsSubstring(episode.result_file));
  const json result = episode.result();
  const json truth = json::parse(content_of(episode.path / "truth.json"));
  CHECK(result["format"] == 1);
  CHECK(result["settings"]["surface"]["frames"] == 5);
  CHECK(result["cameras"]["exo2"]["frames"].size() == 5);
  CHECK(result["cameras"]["exo2"]["serial"] == "20000002");

  const json errors =
      json::parse(run_rigfit({"evaluate", episode.result_file, episode.path / "truth.json", "--json"}).out);
  for (const auto& [name, key] :
       {std::pair("exo1", "T_base_exo1"), {"exo2", "T_base_exo2"}, {"wristcam", "T_ee_wristcam"}}) {
    const auto gap = [&](int row) {
      return 1000 * (result[key][row][3].get<double>() - truth[key][row][3].get<double>());
    };
    CHECK(std::hypot(gap(0), gap(1), gap(2)) < 5);
    CHECK(std::abs(errors["cameras"][name]["error_mm"].get<double>() - std::hypot(gap(0), gap(1), gap(2))) < 0.001);
    CHECK(result["cameras"][name]["verdict"] == "good");
  }

  const json measured =
      json::parse(run_rigfit({"measure", episode.path, "--use-calib", episode.result_file, "--json"}).out);
  REQUIRE(measured["after"].size() == 6);
  CHECK(measured["after"][0]["chamfer_cm"] < measured["before"][0]["chamfer_cm"]);
  for (const json& pair : measured["after"]) CHECK(pair["residual_mm"].get<double>() < 5);

  // The result's lenses stand in for wrong ones.
  json refined = result, lenses = json::parse(content_of(episode.path / "intrinsics.json")).flatten();
  for (json& camera : refined["cameras"]) camera["lens"]["source"] = "refined";
  for (const auto& [place, value] : lenses.items()) {
    if (place.ends_with("cameraMatrix/0") || place.ends_with("cameraMatrix/2")) value = 1.1 * value.get<double>();
  }
  const json again = json::parse(run_rigfit({"measure", episode.path, "--json", "--use-calib",
                                             episode.folder.write("refined.json", refined.dump()), "--intrinsics",
                                             episode.folder.write("wrong.json", lenses.unflatten().dump())})
                                     .out);
  const auto chamfer = [](const json& pairs) { return pairs[0]["chamfer_cm"].get<double>(); };
  CHECK(std::abs(chamfer(again["before"]) - chamfer(measured["before"])) > 0.05);
  CHECK(std::abs(chamfer(again["after"]) - chamfer(measured["after"])) < 0.002);
}

TEST_CASE("bad input exits with 2, names the file and the remedy, and leaves the earlier result") {
  const Episode episode("160");
  episode.calibrate();
  const std::string earlier = content_of(episode.result_file);
  REQUIRE_FALSE(earlier.empty());
  fs::copy(episode.path, episode.folder / "clean", fs::copy_options::recursive);
  const auto refuses = [&](const fs::path& file, const std::string& remedy,
                           const std::vector<std::string>& options = {}) {
    const ProgramRun run = episode.calibrate(options);
    CHECK(run.status == 2);
    CHECK_THAT(run.err, ContainsSubstring(file) && ContainsSubstring(remedy));
    CHECK(content_of(episode.result_file) == earlier);
    fs::remove_all(episode.path);
    fs::copy(episode.folder / "clean", episode.path, fs::copy_options::recursive);
  };
  const fs::path recording = episode.path / "trajectory.h5";
  const fs::path depth = episode.path / "depth/20000001/000027.png";

  fs::remove(recording);
  refuses("trajectory.h5", "copy the file again");
  fs::resize_file(recording, 5000);
  refuses(recording, "Copy it again");
  fs::resize_file(depth, 500);
  refuses(depth, "copy it again");
  write_with_libpng(depth, read_depth_png(depth), {.bits = 8});
  refuses(depth, "16-bit");
  fs::remove(episode.path / "intrinsics.json");
  refuses("intrinsics.json", "--intrinsics");
  fs::remove_all(episode.path / "depth");
  refuses(episode.path / "depth", "export depth");
  for (const char* serial : {"10000001", "20000001", "20000002"}) episode.blank(serial);
  refuses(episode.path / "depth/20000001", "no valid depth. Export");

  DroidTrajectory trajectory = read_droid_trajectory(recording);
  trajectory.cameras[1].stored->translation().x() = std::nan("");
  write_droid_trajectory(recording, trajectory);
  refuses(recording, "20000001_left holds NaN");

  trajectory = read_droid_trajectory(recording);
  trajectory.motion.frames[3].joints[3] = -130;
  write_droid_trajectory(recording, trajectory);
  refuses(recording, "Give joints in radians");

  std::ranges::fill(trajectory.motion.frames.back().joints, 0);
  write_droid_trajectory(recording, trajectory);
  refuses(recording, "rows that were never written");

  const fs::path config = episode.folder.write("config.json", R"({"surface": {"frame": 4}})");
  refuses(config, "The nearest one is surface.frames", {"--config", config});
  episode.folder.write("config.json", R"({"surface": {"frames": 0}})");
  refuses(config, "from 1 to 64", {"--config", config});
  refuses("cuda:99", "device", {"--device", "cuda:99"});
}

TEST_CASE("a result with an absurd depth correction is refused") {
  const Episode episode("320");
  episode.calibrate();
  json result = episode.result();
  result["cameras"]["exo1"]["depth_correction"]["alpha"] = 1e300;
  write_file_atomically(episode.result_file, result.dump());
  const ProgramRun run = run_rigfit({"measure", episode.path, "--use-calib", episode.result_file});
  CHECK(run.status == 2);
  CHECK_THAT(run.err, ContainsSubstring("depth_correction has a term"));
}

TEST_CASE("one dead camera gives exit status 3 and a null pose") {
  const Episode episode("320");
  fs::remove_all(episode.path / "depth/20000002");
  CHECK(episode.calibrate().status == 3);
  const json result = episode.result();
  CHECK(result["T_base_exo2"].is_null());
  CHECK(result["cameras"]["exo2"]["verdict"] == "failed");
  CHECK(result["cameras"]["exo1"]["verdict"] == "good");
}

TEST_CASE("an episode as people copy it gives the clean one's result") {
  const Episode episode("160");
  episode.calibrate();
  const json clean = episode.result();
  json release;
  for (const json own = json::parse(content_of(episode.path / "intrinsics.json"));
       const auto& [serial, lens] : own.items()) {
    release["simulated+typical+4"][serial] = lens["cameraMatrix"];
  }
  fs::remove(episode.path / "intrinsics.json");
  episode.folder.write("intrinsics.json", "\xEF\xBB\xBF// of the whole dataset\r\n" + release.dump());
  fs::rename(episode.path / "depth/20000001/000027.png", episode.path / "depth/20000001/27.PNG");
  fs::rename(episode.path / "depth", episode.path / "Depth");
  for (const char* stray : {"Depth/20000001/._000054.png", "Depth/20000001/Thumbs.db", "._metadata_x.json"}) {
    episode.folder.write(episode.path.filename() / stray, "junk");
  }
  fs::remove(episode.result_file);
  episode.calibrate();
  CHECK(episode.result() == clean);
}

}  // namespace
}  // namespace rigfit::test
