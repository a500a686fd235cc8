#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/io/calibration_file.h"
#include "core/io/datasets.h"
#include "tests/layouts/fixtures.h"
#include "tests/support/program.h"

namespace rigfit::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using nlohmann::json;

// The numbers among the words of the first line that has `start` in it, from there on.
std::vector<double> numbers_after(const std::string& text, const std::string& start) {
  const std::size_t at = text.find(start);
  REQUIRE(at != text.npos);
  std::string line = text.substr(at + start.size(), text.find('\n', at + start.size()) - at - start.size());
  std::ranges::replace(line, ',', ' ');
  std::vector<double> numbers;
  std::istringstream words(line);
  for (std::string word; words >> word;) {
    if (double number = 0; std::istringstream(word) >> number) numbers.push_back(number);
  }
  return numbers;
}

// R = Rz Ry Rx, by its last row and first column.
void check_euler(const std::vector<double>& six, const Pose& pose) {
  const double roll = six[3], pitch = six[4], yaw = six[5];
  const std::array values{six[0],
                          six[1],
                          six[2],
                          -sin(pitch),
                          cos(pitch) * sin(roll),
                          cos(pitch) * cos(roll),
                          cos(pitch) * cos(yaw),
                          cos(pitch) * sin(yaw)};
  const std::array expected{pose(0, 3), pose(1, 3), pose(2, 3), pose(2, 0),
                            pose(2, 1), pose(2, 2), pose(0, 0), pose(1, 0)};
  for (std::size_t i = 0; i < values.size(); ++i) CHECK(std::abs(values[i] - expected[i]) < 1e-6);
}

void check_quaternion(const double* q, const Pose& pose) {
  CHECK(Eigen::Quaterniond(q[3], q[0], q[1], q[2]).toRotationMatrix().isApprox(pose.linear(), 1e-6));
}

struct Calibrated : DatasetEpisode {
  Calibrated() { REQUIRE(run_rigfit({"calibrate", path, "--out", out}).status == 0); }

  void change(const fs::path& to, const std::function<void(json&)>& edit) const {
    json result = json_in(file);
    edit(result);
    folder.write(to, result.dump());
  }
  json release() const { return json_in(out / "export/cam2base_extrinsics.json"); }

  fs::path out = folder / "out";
  fs::path file = out / kUuid / "calib_ba.json";
  fs::path wrist_file = out / "export/wrist" / (std::string(kUuid) + ".csv");
  fs::path ros_file = out / "export/ros" / (std::string(kUuid) + ".launch.yaml");
};

TEST_CASE("every export holds the result's poses, and the release file gives them back as starts") {
  const Calibrated episode;
  REQUIRE(run_rigfit({"export", episode.out}).status == 0);
  const Calibration result = read_calibration(episode.file);
  const Pose exo1 = *result.cameras[0].pose;
  const Pose mount = *result.cameras[2].pose;

  const json entry = episode.release()[DatasetEpisode::kUuid];
  CHECK(entry["relative_path"] == DatasetEpisode::kRelativePath);
  check_euler(entry["20000001"], exo1);
  check_euler(entry["gripper_offset"]["10000001"], mount);
  CHECK(std::ranges::count_if(entry, &json::is_array) == 2);

  const std::vector<double> cells =
      numbers_after(content_of(episode.out / "export/cameras.csv"), "exo1,20000001,base,good,");
  check_euler(cells, exo1);
  check_quaternion(&cells[6], exo1);

  const std::string launch = content_of(episode.ros_file);
  const std::vector<double> arguments = numbers_after(launch, "rigfit_wristcam\"\n");
  CHECK(Vector3(arguments.data()).isApprox(mount.translation(), 1e-6));
  check_quaternion(&arguments[3], mount);
  CHECK_THAT(launch, ContainsSubstring("--frame-id $(var ee_frame) --child-frame-id wristcam_optical_frame"));

  const Session session = read_session(episode.path, {.starts = episode.out / "export/cam2base_extrinsics.json"});
  const double delay = session.depth[2].exposures.at(54) + *result.cameras[2].time_offset;
  check_euler(
      numbers_after(content_of(episode.wrist_file), "\n54,wristcam,"),
      *session.motion.posture(54, delay, by_variable(session.motion, result.joint_offsets)).base_from_ee * mount);
  for (int camera = 0; camera < 3; ++camera)
    CHECK(session.cameras[camera].start->isApprox(*result.cameras[camera].pose, 1e-9));

  const ProgramRun other = run_rigfit({"measure", episode.path, "--starts", episode.folder.write("other.json", "{}")});
  CHECK_THAT(other.err, ContainsSubstring("other.json has no pose"));
  const fs::path wrong =
      episode.folder.write("mm.json", R"({"simulated+typical+4": {"20000001": [400, 500, 300, 0, 0, 0]}})");
  CHECK_THAT(run_rigfit({"measure", episode.path, "--starts", wrong}).err, ContainsSubstring("Give it in metres"));
}

TEST_CASE("a truth file that lists joint offsets with no names opens") {
  const ScratchFolder folder;
  const fs::path file = folder.write("truth.json", R"({"T_base_a": null, "joint_offsets_deg": [0, 0.1]})");
  CHECK(read_calibration(file).cameras.size() == 1);
}

TEST_CASE("the ROS export publishes a driver's root frame on request") {
  const Calibrated episode;
  const auto run = [&](const std::string& text) { return run_rigfit({"export", episode.out, "--root-frame", text}); };
  REQUIRE(run("exo1=camera_link:0,0.015,0,-0.5,0.5,-0.5,0.5").status == 0);
  const std::string launch = content_of(episode.ros_file);
  CHECK_THAT(launch, ContainsSubstring("--child-frame-id camera_link\"") && ContainsSubstring("exo2_optical_frame"));
  const Pose optical = *read_calibration(episode.file).cameras[0].pose;
  const std::vector<double> arguments = numbers_after(launch, "rigfit_exo1\"\n");
  // The root's x is the optical z, and its y, to the left, is against the optical x.
  CHECK(Vector3(arguments.data()).isApprox(optical * Vector3(0.015, 0, 0), 1e-6));
  check_quaternion(&arguments[3], optical * Pose(Matrix3{{0, -1, 0}, {0, 0, -1}, {1, 0, 0}}));
  CHECK_THAT(run("exo1=camera_link:0,15,0,0,0,0,1").err, ContainsSubstring("in metres"));
  CHECK_THAT(run("exo9=camera_link:0,0,0,0,0,0,1").err, ContainsSubstring("camera exo9"));
}

TEST_CASE("export leaves out what is not good, and names what it cannot use") {
  const Calibrated episode;
  REQUIRE(run_rigfit({"export", episode.out}).status == 0);
  episode.change(episode.file, [](json& result) {
    result["cameras"]["exo1"]["verdict"] = result["cameras"]["wristcam"]["verdict"] = "weak";
  });
  episode.change("out/second/calib_ba.json", [](json& result) {
    result["uuid"] = "=cmd|' /c calc'!A1,x";
    result["cameras"]["exo2"]["verdict"] = "weak";
    result["cameras"]["wristcam"]["verdict"] = "good";
  });
  REQUIRE(run_rigfit({"export", episode.out}).status == 0);
  CHECK(episode.release().size() == 1);
  CHECK(json_in(episode.out / "export/wrist_only_extrinsics.json").size() == 1);
  for (const char* key : {"20000001", "gripper_offset"})
    CHECK_FALSE(episode.release()[DatasetEpisode::kUuid].contains(key));
  CHECK_FALSE(fs::exists(episode.wrist_file));
  CHECK_THAT(content_of(episode.ros_file), ContainsSubstring("exo2") && !ContainsSubstring("exo1"));
  CHECK_THAT(content_of(episode.out / "export/cameras.csv"), ContainsSubstring("\n\"'=cmd|' /c calc'!A1,x\","));
  CHECK(run_rigfit({"export", episode.out, "--format", "wrist"}).status == 2);  // the second has no input

  REQUIRE(run_rigfit({"export", episode.out, "--include", "weak"}).status == 0);
  CHECK(episode.release()[DatasetEpisode::kUuid]["20000001_verdict"] == "weak");
  CHECK_FALSE(fs::exists(episode.out / "export/wrist_only_extrinsics.json"));

  episode.change("out/twin/calib_ba.json", [](json& result) { result["T_base_exo2"][0][3] = 7; });
  episode.folder.write("out/torn/calib_ba.json", "{");
  const ProgramRun run = run_rigfit({"export", episode.out});
  CHECK(run.status == 2);
  CHECK_THAT(run.err, ContainsSubstring("torn/calib_ba.json") && ContainsSubstring("same uuid"));
  CHECK(episode.release()[DatasetEpisode::kUuid]["20000002"][0] == 7);
  CHECK(run_rigfit({"export", episode.path}).status == 2);
}

// Lenses for 320 x 180, a delay for the wrist that is far from the mean, and one camera of each verdict.
void give_own_lenses(json& result) {
  for (json& camera : result["cameras"]) {
    camera["lens"] = {
        {"K", {{130, 0, 161}, {0, 131, 88}, {0, 0, 1}}}, {"width", 320}, {"height", 180}, {"source", "estimated"}};
  }
  result["time_offset_ms"] = 0;
  result["cameras"]["wristcam"]["time_offset_ms"] = 50;
  result["cameras"]["exo1"]["verdict"] = "fair";
  result["cameras"]["exo2"]["verdict"] = "weak";
}

TEST_CASE("export gives each pose its lens and its delay, and takes fair ones on request") {
  const Calibrated episode;
  episode.change(episode.file, give_own_lenses);
  const fs::path file = episode.out / "export/intrinsics.json";
  CHECK_THAT(run_rigfit({"export", episode.out}).err, ContainsSubstring("verdict: 2 (1 fair, 1 weak)"));
  CHECK(json_in(file)[DatasetEpisode::kUuid].size() == 1);
  REQUIRE(run_rigfit({"export", episode.out, "--include", "weak"}).status == 0);
  CHECK(json_in(file)[DatasetEpisode::kUuid].size() == 3);
  REQUIRE(run_rigfit({"export", episode.out, "--include", "fair"}).status == 0);
  CHECK(json_in(file)[DatasetEpisode::kUuid].size() == 2);
  CHECK(episode.release()[DatasetEpisode::kUuid]["20000001_verdict"] == "fair");

  const json lens = json_in(file)[DatasetEpisode::kUuid]["20000001"];
  CHECK(lens["cameraMatrix"] == json{520, 645.5, 524, 353.5});
  CHECK(lens["width"] == 1280);
  CHECK_THAT(content_of(episode.out / "export/cameras.csv"),
             ContainsSubstring(",520.0000,524.0000,645.5000,353.5000,1280,720,estimated,50.00\n"));
  const double stamp = read_session(episode.path).depth[2].exposures.at(54);
  CHECK(std::abs(numbers_after(content_of(episode.wrist_file), "\n54,wristcam,").back() - (1000 * stamp + 50)) < 0.01);

  const std::string given = content_of(episode.path / "intrinsics.json");
  CHECK(run_rigfit({"export", episode.out, "--out", episode.path}).status == 2);
  CHECK(content_of(episode.path / "intrinsics.json") == given);
}

TEST_CASE("a result's lenses, delays and evidence are read back, and a result without them opens") {
  const ScratchFolder folder;
  const CameraResult written{.camera = {.name = "side"},
                             .pose = Pose::Identity(),
                             .verdict = Verdict::fair,
                             .lens = CameraLens{{500.25, 501, 322.5, 241}, 640, 480, LensSource::refined},
                             .time_offset = 0.04,
                             .evidence = {.tracks = true, .outline = true}};
  const Calibration calibration{.uuid = "a", .cameras = {written}, .time_offset = 0.01};
  CHECK_FALSE(is_trusted(calibration));
  json content = json::parse(calibration_json(calibration, {}, "cpu").dump());
  json& camera = content["cameras"]["side"];
  CHECK(camera["lens"]["K"] == json{{500.25, 0, 322.5}, {0, 501, 241}, {0, 0, 1}});
  CHECK(camera["evidence"] == json{"tracks", "outline"});
  CHECK(camera["episodes"] == 1);
  const Calibration again = read_calibration(folder.write("new.json", content.dump()));
  CHECK(calibration_json(again, {}, "cpu") == calibration_json(calibration, {}, "cpu"));

  for (const char* key : {"lens", "time_offset_ms", "evidence", "episodes"}) camera.erase(key);
  const CameraResult old = read_calibration(folder.write("old.json", content.dump())).cameras[0];
  CHECK_FALSE(old.lens);
  CHECK(old.time_offset == 0.01);
  CHECK(old.evidence.depth);
}

TEST_CASE("results whose folders have one name each get files of their own") {
  const ScratchFolder folder;
  for (const std::string name : {"a/x", "b/x", "c/x~2"}) {
    folder.write(name + "/calib_ba.json", R"({"T_base_front": [[1,0,0,0], [0,1,0,0], [0,0,1,0], [0,0,0,1]]})");
  }
  REQUIRE(run_rigfit({"export", folder.path(), "--include", "unchecked", "--format", "ros"}).status == 0);
  CHECK(std::distance(fs::directory_iterator(folder / "export/ros"), {}) == 3);
}

}  // namespace
}  // namespace rigfit::test
