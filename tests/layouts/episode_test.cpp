#include <hdf5.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/io/datasets.h"
#include "core/io/hdf5/file.h"
#include "core/io/streams/depth_png.h"
#include "tests/layouts/fixtures.h"
#include "tests/support/program.h"

namespace rigfit::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using nlohmann::json;
using Frames = DatasetEpisode::Frames;

const std::string kWrist = "10000001";

std::string stacked(const Frames& frames, int padded_to = 0) {
  std::string bytes;
  for (const auto& [row, image] : frames) {
    if (padded_to > 0) bytes.resize(2 * row * image.values.size());
    bytes += raw_bytes(image.values);
  }
  if (padded_to > 0) bytes.resize(2 * padded_to * frames.at(0).values.size());
  return npy_bytes("<u2", std::to_string(padded_to > 0 ? padded_to : frames.size()) + ", 180, 320", bytes);
}

void add_dataset(hid_t file, const std::string& name, hid_t type, std::vector<hsize_t> shape, const void* data) {
  const hid_t links = H5Pcreate(H5P_LINK_CREATE);
  H5Pset_create_intermediate_group(links, 1);
  const hid_t space = H5Screate_simple(int(shape.size()), shape.data(), nullptr);
  const hid_t dataset = H5Dcreate2(file, name.c_str(), type, space, links, H5P_DEFAULT, H5P_DEFAULT);
  REQUIRE(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) >= 0);
  H5Dclose(dataset);
  H5Sclose(space);
  H5Pclose(links);
}

void write_pointworld(const DatasetEpisode& episode, const fs::path& folder, double late_ms) {
  fs::create_directories(folder);
  const fs::path path = folder / (std::string(DatasetEpisode::kUuid) + "_depth.h5");
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  episode.store([&](const std::string& serial, const Frames& frames) {
    const Table clock = Hdf5File(episode.path / "trajectory.h5")
                            .read("observation/timestamp/cameras/" + serial + "_estimated_capture", 1);
    std::vector<double> stamps;
    for (const auto& entry : frames) stamps.push_back(clock.values[entry.first] + late_ms);
    add_dataset(file, serial + "+ext/depth", H5T_NATIVE_UINT16, {frames.size(), 180, 320}, &stacked(frames)[128]);
    add_dataset(file, serial + "+ext/timestamps", H5T_NATIVE_DOUBLE, {frames.size()}, stamps.data());
  });
  H5Fclose(file);
}

void store_pngs(const DatasetEpisode& episode, const std::string& folder, const std::function<double(double)>& change,
                const std::function<bool(const std::string&, int)>& where = {}) {
  episode.store([&](const std::string& serial, const Frames& frames) {
    for (auto [row, image] : frames) {
      const bool changes = !where || where(serial, row);
      for (std::uint16_t& value : image.values) value = changes && value > 0 ? std::llround(change(value)) : value;
      write_depth_png(episode.path / folder / serial / (std::to_string(row) + ".png"), image);
    }
  });
}

json poses_of(const DatasetEpisode& episode, const std::string& source) {
  const ProgramRun run = run_rigfit({"calibrate", episode.path, "--out", episode.folder / "out"});
  INFO(run.err);
  REQUIRE(run.status == 0);
  const json result = json_in(episode.folder / "out" / DatasetEpisode::kUuid / "calib_ba.json");
  CHECK(result["cameras"]["exo2"]["depth_source"] == source);
  return {result["T_base_exo1"], result["T_base_exo2"], result["T_ee_wristcam"]};
}

void read_all(const fs::path& path) {
  for (const DepthStream& stream : read_session(path).depth) {
    for (const auto& exposure : stream.exposures) stream.read(exposure.first);
  }
}

TEST_CASE("the same depth gives the same poses in every layout") {
  const DatasetEpisode episode;
  const fs::path depth = fs::path(DatasetEpisode::kRelativePath) / "depth";
  const json expected = poses_of(episode, "png");

  episode.store([&](const std::string& serial, const Frames& frames) {
    for (const auto& [row, image] : frames) {
      std::vector<float> metres(image.values.size());
      std::ranges::transform(image.values, metres.begin(), [](int value) { return value > 0 ? value / 1000.0F : NAN; });
      episode.folder.write(depth / serial / (std::to_string(row) + ".npy"),
                           npy_bytes("<f4", "180, 320", raw_bytes(metres)));
    }
  });
  CHECK(poses_of(episode, "npy") == expected);

  episode.store([&](const std::string& serial, const Frames& frames) {
    episode.folder.write(depth / (serial + ".npy"), stacked(frames, 159));
  });
  CHECK(poses_of(episode, "npy_stack") == expected);

  episode.store([&](const std::string& serial, const Frames& frames) {
    write_zip(episode.path / "depth" / serial / "depth.npz",
              {{"depth.npy", stacked(frames)},
               {"rows.npy", npy_bytes("<i4", "6,", raw_bytes(std::vector{0, 27, 54, 81, 108, 135}))}},
              true);
  });
  CHECK(poses_of(episode, "npz_stack") == expected);

  for (const double late_ms : {0, 41}) {
    write_pointworld(episode, episode.folder / "depth_320x180", late_ms);
    CHECK(poses_of(episode, "pointworld") == expected);
  }
  write_pointworld(episode, episode.folder / "depth_320x180", 1e6);
  CHECK_THROWS_WITH(read_all(episode.path), ContainsSubstring("belongs to this episode"));
  fs::remove_all(episode.folder / "depth_320x180");

  store_pngs(episode, "foundation_stereo", [](double value) { return std::min(value * 6.5535, 65535.0); });
  CHECK(poses_of(episode, "omniworld") == expected);
  fs::create_directories(episode.path / "recordings");
  fs::rename(episode.path / "trajectory.h5", episode.path / "recordings/trajectory.h5");
  CHECK(poses_of(episode, "omniworld") == expected);
  fs::rename(episode.path / "recordings/trajectory.h5", episode.path / "trajectory.h5");

  episode.store([&](const std::string& serial, const Frames& frames) {
    episode.folder.write(depth / (serial + ".npy"), stacked(frames));
  });
  CHECK_THROWS_WITH(read_all(episode.path), ContainsSubstring("has 6 frames for the trajectory's 160 rows"));
}

TEST_CASE("depth in the wrong unit, wrapped or inverted is refused, and odd but true depth is not") {
  const DatasetEpisode episode;
  const auto refuses = [&](const std::function<double(double)>& change, const std::string& cause) {
    store_pngs(episode, "depth", change);
    CHECK_THROWS_WITH(read_all(episode.path),
                      ContainsSubstring("000") && ContainsSubstring(".png: ") && ContainsSubstring(cause));
  };
  refuses([](double value) { return value / 1000; }, "metres, centimetres");
  refuses([](double value) { return value / 10; }, "metres, centimetres");
  refuses([](double value) { return value * 10; }, "tenths of a millimetre");
  refuses([](double value) { return std::min(value * 6.5535, 65535.0); }, "foundation_stereo/");
  refuses([](double value) { return value < 1200 ? value : value * 50; }, "wrapped around at 16 bits");
  refuses([](double value) { return 1e6 / value; }, "disparity");

  store_pngs(
      episode, "depth", [](double value) { return value * 10; }, [](auto& serial, int) { return serial == kWrist; });
  CHECK_THROWS_WITH(read_all(episode.path), ContainsSubstring(kWrist));

  store_pngs(episode, "depth", [](double value) { return value < 1200 ? value : std::min(value * 50, 65535.0); });
  CHECK_NOTHROW(read_all(episode.path));
  store_pngs(episode, "depth", [](double value) { return value < 1200 ? value : 60000 + value / 5; });
  CHECK_NOTHROW(read_all(episode.path));
  store_pngs(episode, "depth", [](double value) { return value / 10; }, [](auto&, int row) { return row == 54; });
  const Session session = read_session(episode.path);
  CHECK(std::ranges::max(session.depth[0].read(54).values) == 0);
  CHECK(session.depth[0].read(27).values == episode.depth.at("20000001").at(27).values);
}

TEST_CASE("a large release gives an episode its uuid and intrinsics, with colons or underscores") {
  const DatasetEpisode episode;
  const json lenses = json_in(episode.path / "intrinsics.json");
  const double focal = lenses["20000001"]["cameraMatrix"][0];
  json intrinsics;
  json paths;
  for (int other = 0; other < 3000; ++other) {
    const std::string uuid = "z+" + std::to_string(other);
    intrinsics[uuid] = {{"20000001", {{"cameraMatrix", {100, 160, 100, 90}}, {"note", "\"}{:\\"}}}};
    paths[uuid] = {{"relative_path", "LAB/failure/2023-11-07/Tue_Nov__7_14:55:32_" + std::to_string(other)}};
  }
  intrinsics["z+real"] = intrinsics["z+1777"] = lenses;
  paths["z+1777"]["relative_path"] = DatasetEpisode::kRelativePath;
  fs::remove(episode.path / "intrinsics.json");
  CHECK_THROWS_WITH(read_session(episode.path),
                    ContainsSubstring("huggingface.co/KarlP/droid/resolve/main/intrinsics.json"));
  fs::remove(episode.path / (std::string("metadata_") + DatasetEpisode::kUuid + ".json"));
  episode.folder.write("intrinsics.json", intrinsics.dump(4));
  const auto lent_focal = [](const fs::path& path) { return read_session(path).depth[0].read(0).lens.fx; };
  CHECK(lent_focal(episode.path) == 100);  // with no uuid, the median of the serial's other episodes
  episode.folder.write("intrinsics.json", R"({"z+0": {"3": [100, 160, 100, 90]}})");
  CHECK_THROWS_WITH(read_session(episode.path), ContainsSubstring("episode_id_to_path.json"));

  const fs::path copy = episode.path.parent_path() / "Tue_Nov__7_14_55_32_2023";
  fs::copy(episode.path, copy, fs::copy_options::recursive);
  episode.folder.write("cam2base_extrinsics.json", paths.dump());
  for (const std::string& text :
       {intrinsics.dump(), "\xEF\xBB\xBF" + intrinsics.dump(4), "// {\"\n" + intrinsics.dump()}) {
    episode.folder.write("intrinsics.json", text);
    for (const fs::path& path : {episode.path, copy}) {
      const Session session = read_session(path);
      CHECK(session.uuid == "z+1777");
      CHECK(session.depth[0].read(0).lens.fx == focal);
    }
  }
  episode.folder.write("episode_id_to_path.json", json{{"z+real", DatasetEpisode::kRelativePath}}.dump());
  episode.folder.write("intrinsics.json", intrinsics.dump());
  CHECK(read_session(copy).depth[0].read(0).lens.fx == focal);  // from the file's last member

  for (json& lens : intrinsics["z+real"]) lens = {{"cameraMatrix", {0, 0, 0, 0}}, {"width", 0}, {"height", 0}};
  episode.folder.write("intrinsics.json", intrinsics.dump());
  CHECK(lent_focal(copy) == 100);
  episode.folder.write("intrinsics.json", json{{"z+real", intrinsics["z+real"]}, {"z+1", intrinsics["z+real"]}}.dump());
  CHECK_THROWS_WITH(read_session(copy), ContainsSubstring("has no intrinsics for camera 20000001 of z+real"));
  episode.folder.write("intrinsics.json", intrinsics.dump().substr(0, 200000));
  CHECK_THROWS_WITH(read_session(copy), ContainsSubstring("cut short"));
}

TEST_CASE("a camera with no intrinsics or a broken video fails with the reason, and the others are solved") {
  const DatasetEpisode episode;
  const auto expect_failure = [&](const std::string& reason) {
    CHECK(run_rigfit({"calibrate", episode.path, "--out", episode.folder / "alone"}).status == 3);
    CHECK(run_rigfit({"nightly", episode.folder / "LAB", "--out", episode.folder / "queued"}).status == 0);
    for (const char* out : {"alone", "queued"}) {
      const json cameras = json_in(episode.folder / out / DatasetEpisode::kUuid / "calib_ba.json")["cameras"];
      CHECK(cameras["exo1"]["verdict"] == "failed");
      CHECK_THAT(cameras["exo1"]["reason"].get<std::string>(), ContainsSubstring(reason));
      CHECK(cameras["exo2"]["verdict"] == "good");
    }
  };
  json lenses = json_in(episode.path / "intrinsics.json");
  lenses["20000001"] = {{"cameraMatrix", {0, 0, 0, 0}}, {"width", 0}, {"height", 0}};
  episode.folder.write(episode.path / "intrinsics.json", lenses.dump());
  expect_failure("intrinsics.json: has no intrinsics for camera 20000001");
  CHECK_THAT(run_rigfit({"measure", episode.path}).err, ContainsSubstring("no intrinsics for camera 20000001"));
  fs::remove_all(episode.path / "depth/20000001");
  expect_failure("fetch recordings/MP4/20000001.mp4");
  episode.folder.write(episode.path / "recordings/MP4/20000001-stereo.mp4", "<html>Access denied</html>");
  expect_failure("20000001-stereo.mp4: is cut short");
}

TEST_CASE("depth that fits nothing leaves a result that can be read, and that tells of no move") {
  const DatasetEpisode episode;
  const double scale = GENERATE(1.3, 1.5, 2.0);
  store_pngs(episode, "depth", [&](double value) { return std::min(scale * value, 65535.0); });
  if (GENERATE(false, true)) {
    for (const char* serial : {"10000001", "20000002"}) fs::remove_all(episode.path / "depth" / serial);
  }
  REQUIRE(run_rigfit({"calibrate", episode.path, "--out", episode.folder / "out"}).status == 3);
  const json result = json_in(episode.folder / "out" / DatasetEpisode::kUuid / "calib_ba.json");
  for (const json& camera : result["cameras"]) {
    INFO(scale << ": " << camera["reason"]);
    CHECK(camera["finding"] != "moved");
    CHECK((camera["verdict"] == "failed" || camera["sigma_mm"] > 10));
  }
  CHECK(run_rigfit({"export", episode.folder / "out", "--include", "weak"}).status == 0);
}

TEST_CASE("an episode with only SVO files, or misnamed depth, says what to do") {
  const DatasetEpisode episode;
  fs::remove_all(episode.path / "depth");
  episode.folder.write(episode.path / "recordings/SVO/20000001.svo", "closed");
  CHECK_THROWS_WITH(read_session(episode.path), ContainsSubstring("ZED SDK") && ContainsSubstring("gs://gresearch"));
  episode.folder.write(episode.path / "depth/20000001/frame_0.png", "");
  CHECK_THROWS_WITH(read_session(episode.path), ContainsSubstring("frame_0.png: is not named as depth"));
}

}  // namespace
}  // namespace rigfit::test
