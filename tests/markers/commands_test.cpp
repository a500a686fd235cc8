#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/io/files.h"
#include "core/io/json_input.h"
#include "core/io/markers/photo_file.h"
#include "core/pipeline/markers/module.h"
#include "tests/markers/fixtures.h"
#include "tests/support/program.h"
#include "tests/support/scratch_folder.h"

namespace rigfit::markers {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using Words = std::vector<std::string>;

// Small photos of the example arm, through the real program.
struct Bench {
  test::ScratchFolder folder;
  fs::path scene = folder / "scene";
  fs::path robot =
      folder.write("robot.json", example_arm_json(R"("width":1920,"height":1080)", R"("width":1280,"height":720)"));

  explicit Bench(const std::string& kind = "webcam") {
    REQUIRE(
        test::run_rigfit({"simulate", "scene", scene, "--robot", robot, "--pose", "reaching", "--kind", kind}).status ==
        0);
  }

  test::ProgramRun pose(const std::string& out, const Words& more = {}) const {
    Words words{"pose", scene, "--robot", robot, "--out", folder / out};
    words.insert(words.end(), more.begin(), more.end());
    return test::run_rigfit(words);
  }

  fs::path result(const std::string& out) const { return folder / out / "scene/robot_state.json"; }

  JsonInput errors(const std::string& out) const {
    return JsonInput::parse(test::run_rigfit({"evaluate", result(out), scene / "pose.json", "--json"}).out, "errors");
  }

  void check_right(const std::string& out, double within) const {
    const std::vector<JsonInput> joints = errors(out)["joints"].members();
    CHECK(joints.size() == 7);
    for (const JsonInput& joint : joints) CHECK(joint["error"].number() < within);
  }
};

// Stores the photo turned, with the tag that turns it back behind a comment.
void tag_orientation(const fs::path& photo, int stored_as, char tag) {
  write_photo(photo, upright({read_photo(photo).picture, stored_as}));
  std::string exif(
      "\xFF\xE1\0\x22"
      "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0\0",
      36);
  exif[exif.find('?')] = tag;
  std::string bytes = test::content_of(photo);
  write_file_atomically(photo, bytes.insert(2, std::string("\xFF\xFE\0\4hi", 6) + exif));
}

}  // namespace

TEST_CASE("from simulated photos to right joints, whole or stage by stage") {
  const Bench bench;
  const test::ProgramRun whole = bench.pose("whole");
  CHECK(whole.status == 0);
  CHECK_THAT(whole.out, ContainsSubstring("shoulder"));
  bench.check_right("whole", 0.1);
  CHECK(std::abs(JsonInput::read(bench.result("whole"))["joints"]["reach"]["value"].number() - 50) < 0.1);
  CHECK(bench.errors("whole")["points_mm"]["fingertip (LeftJaw)"].number() < 0.2);
  CHECK(bench.errors("whole")["markers"]["0"]["position_mm"].number() < 0.5);

  bench.pose("one", {"--threads", "1"});
  CHECK(test::content_of(bench.result("one")) == test::content_of(bench.result("whole")));

  CHECK_THAT(bench.pose("staged", {"--stage", "3"}).err, ContainsSubstring("Run --stage 1 first"));
  bench.pose("whole", {"--method", "hybrid", "--cameras", "a,b,d,f"});
  for (const char* stage : {"1", "2", "3", "3b", "4"}) {
    CHECK_FALSE(fs::exists(bench.result("staged")));
    bench.pose("staged", {"--method", "hybrid", "--cameras", "a,b,d,f", "--stage", stage});
  }
  CHECK(JsonInput::read(bench.result("staged"))["cameras"].members().size() == 4);
  for (const JsonInput& joint : bench.errors("whole")["joints"].members()) {
    CHECK(std::abs(joint["error"].number() - bench.errors("staged")["joints"][joint.key()]["error"].number()) < 1e-3);
  }

  CHECK_THAT(bench.pose("staged", {"--method", "hybrid", "--cameras", "a,b,d", "--stage", "4"}).err,
             ContainsSubstring("aruco_marker_poses.json: was made with camera f"));

  // A run that fails changes no file, and one that stops early leaves no result beside other stage files.
  const fs::path staged = bench.result("staged").parent_path();
  const auto contents = [&] {
    std::map<fs::path, std::string> files;
    for (const auto& entry : fs::directory_iterator(staged)) files[entry] = test::content_of(entry);
    return files;
  };
  bench.pose("staged", {"--cameras", "a,b,d,f", "--stage", "1"});
  const auto before = contents();
  REQUIRE(before.contains(bench.result("staged")));
  CHECK_THAT(bench.pose("staged", {bench.folder / "missing", "--turned", "pan"}).err,
             ContainsSubstring("missing: cannot"));
  CHECK(contents() == before);
  CHECK_THAT(bench.pose("staged", {"--stage", "1"}).err, ContainsSubstring("was solved from other stage files"));
  CHECK_FALSE(fs::exists(bench.result("staged")));
  CHECK(test::content_of(staged / "robot_state.outdated.json") == before.at(bench.result("staged")));

  const test::ProgramRun study =
      test::run_rigfit({"study", "cameras", bench.scene, "--robot", bench.robot, "--out", bench.folder / "study"});
  CHECK(study.status == 0);
  CHECK_THAT(test::content_of(bench.folder / "study/camera_study.csv"),
             ContainsSubstring("\n3,20,") && ContainsSubstring("\n6,1,1.0000,1.0000,0,0.0"));
  CHECK_THAT(test::content_of(bench.folder / "study/camera_study.svg"), ContainsSubstring("<rect x="));

  // A stage 1 file in the scene stands in for the photo, which is then not read.
  fs::copy(bench.folder / "one/scene/render_a_aruco_detection.json", bench.scene);
  const PoseOutcome outcome = jobs().pose({{bench.scene}, bench.robot, bench.folder / "library"});
  CHECK(outcome.state.trusted());
  CHECK(std::ranges::count(outcome.files_read, bench.scene / "render_a.jpg") == 0);
  CHECK(outcome.files_read.size() == 2 + 2 * 6);
}

TEST_CASE("pictures in memory give the joints that their files do, and faulty ones are refused") {
  const Bench bench;
  const Robot robot = jobs().read_robot(JsonInput::read(bench.robot));
  Capture capture;
  for (const CapturedView& camera : jobs().read_scene(bench.scene, {}).cameras)
    capture.cameras.push_back({camera.name, camera.lens, [picture = camera.picture()] { return picture; }});
  const RobotState on_files = jobs().pose({{bench.scene}, bench.robot, bench.folder / "out"}).state;
  const RobotState state = jobs().find_pose(robot, {capture}, {});
  CHECK(std::ranges::equal(state.joints, on_files.joints, {}, &JointState::value, &JointState::value));
  CHECK((state.joints.at(3).name == "reach" && std::abs(state.joints[3].value.value() - 0.05) < 1e-4));

  const auto refusal = [&](const CapturedView& added) {
    Capture faulty = capture;
    faulty.cameras.push_back(added);
    return jobs().find_pose(robot, {faulty}, {});
  };
  const CapturedView& a = capture.cameras[0];
  CHECK_THROWS_WITH(refusal(a), ContainsSubstring("two cameras are called \"a\""));
  CHECK_THROWS_WITH(refusal({"z", a.lens}), ContainsSubstring("camera z's picture is 0x0"));
  CHECK_THROWS_WITH(refusal({"z", a.lens, [] { return Picture{1280, 720, {0}}; }}), ContainsSubstring("in 1 bytes"));
  CHECK_THROWS_WITH(refusal({"z", a.lens, a.picture, {}, Pose(2 * Matrix3::Identity())}),
                    ContainsSubstring("not rigid"));
  CHECK_THROWS_WITH(jobs().find_pose(robot, {Capture()}, {}), ContainsSubstring("has no picture"));
}

TEST_CASE("faults of photos and settings are handled or named") {
  Bench bench;
  tag_orientation(bench.scene / "render_a.jpg", 8, 6);
  tag_orientation(bench.scene / "render_b.jpg", 3, 3);
  tag_orientation(bench.scene / "render_c.jpg", 1, 6);  // the lens is for the photo as it is stored
  tag_orientation(bench.scene / "render_d.jpg", 2, 1);
  CHECK_THAT(bench.pose("out").err, ContainsSubstring("camera d is left out: it took a mirrored photo"));
  bench.check_right("out", 0.15);
  for (const char* camera : {"a", "b", "c"})
    CHECK(JsonInput::read(bench.result("out"))["cameras"][camera]["used"].flag());

  CHECK(bench.pose("out", {"--turned", "pan"}).status == 2);
  CHECK_THAT(bench.pose("").err, ContainsSubstring("inputs are never written to"));
  for (const char* dictionary : {"DICT_5X5_100", "DICT_4X4_50"}) {
    bench.robot = bench.folder.write("wrong.json", example_arm_json("DICT_4X4_100", dictionary));
    const test::ProgramRun run = bench.pose("out");
    CHECK(run.status == 2);
    CHECK_THAT(run.err, ContainsSubstring("Set vision_config.MarkerType to DICT_4X4_100"));
  }
}

TEST_CASE("dark ink, shake, shadows and glare leave the joints right") {
  const Bench bench("harsh");
  CHECK(bench.pose("out").status == 0);
  bench.check_right("out", 0.3);
}

TEST_CASE("a covered hand is null, and its result goes with no other photo or truth") {
  const Bench bench("hidden");
  CHECK(bench.pose("out").status == 3);
  const JsonInput grip = JsonInput::read(bench.result("out"))["joints"]["grip"];
  CHECK((!grip.find("value") && grip["confidence"].text() == "none"));
  const JsonInput points = bench.errors("out")["points_mm"];
  CHECK(points["wrist (Wrist)"].number() < 0.2);
  CHECK_FALSE(points.find("fingertip (LeftJaw)"));

  write_file_atomically(bench.scene / "render_b.jpg", test::content_of(bench.scene / "render_a.jpg"));
  CHECK_THAT(test::run_rigfit({"report", bench.result("out").parent_path()}).err,
             ContainsSubstring("is older than") && ContainsSubstring("render_b.jpg"));

  const fs::path other = bench.folder.write("other.json", R"({"position": {"pan": 0, "lift": 0}})");
  CHECK_THAT(test::run_rigfit({"evaluate", bench.result("out"), other}).err,
             ContainsSubstring("other.json: is for another robot: it lacks the joints shoulder, elbow"));
}

}  // namespace rigfit::markers
