#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/io/datasets.h"
#include "core/io/streams/depth_png.h"
#include "tests/support/scratch_folder.h"

namespace rigfit::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr const char* kSession = R"({
  "uuid": "cell-3", "robot": "arm.urdf",
  "cameras": {
    "front": {"mount": "base", "K": [[100, 0, 39.5], [0, 100, 29.5], [0, 0, 1]], "width": 80, "height": 60,
              "depth_unit_m": 0.0005, "guess": [[0, -1, 0, 1], [1, 0, 0, 2], [0, 0, 1, 3], [0, 0, 0, 1]]},
    "hand": {"mount": "ee", "K": [[50, 0, 20], [0, 50, 15], [0, 0, 1]]}
  },
  "frames": [{"joints": {"lift": 0.25}, "depth": {"front": "0.png", "hand": "0.png"}},
             {"T_base_ee": [[1, 0, 0, 4], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]], "depth": {"hand": "0.png"}}]
})";

struct Rig {
  Rig() {
    folder.write("arm.urdf", R"(<robot name="r"><link name="base"/><link name="tip"/>
      <joint name="lift" type="prismatic"><parent link="base"/><child link="tip"/><axis xyz="0 0 1"/>
      <limit lower="0" upper="1" effort="1" velocity="1"/></joint></robot>)");
    write_depth_png(folder / "0.png", {.width = 40, .height = 30, .values = std::vector<std::uint16_t>(1200, 700)});
  }

  Session read(const std::string& from = "", const std::string& to = "") const {
    std::string text = kSession;
    folder.write("session.json", text.replace(text.find(from), from.size(), to));
    Session session = read_session(folder.path());
    for (const DepthStream& stream : session.depth) stream.read(0);
    return session;
  }

  ScratchFolder folder;
};

TEST_CASE("session.json gives cameras, motion and depth") {
  const Rig rig;
  const Session session = rig.read("\"depth_unit_m\"", "\"DepthUnitM\"");
  CHECK(session.uuid == "cell-3");
  CHECK(session.cameras[0].pose_key() == "T_base_front");
  CHECK((*session.cameras[0].start * Vector3(1, 0, 0)).isApprox(Vector3(1, 3, 3)));
  CHECK(session.cameras[1].pose_key() == "T_ee_hand");
  CHECK_FALSE(session.cameras[1].start);
  CHECK(session.motion.posture(0).base_from_ee->translation() == Vector3(0, 0, 0.25));
  CHECK(session.motion.posture(1).base_from_ee->translation() == Vector3(4, 0, 0));
  CHECK(session.depth[0].exposures.size() == 1);
  CHECK(session.depth[1].exposures.size() == 2);
  const DepthImage halved = session.depth[0].read(0);
  CHECK(halved.metres_per_unit == 0.0005);
  CHECK(halved.lens.fx == 50);
  CHECK(halved.lens.cx == 19.5);
}

TEST_CASE("two session files in one folder are two inputs") {
  const ScratchFolder folder;
  InputLog files;
  const auto input_at = [&](const std::filesystem::path& path) { return find_episode({path}, files).input; };
  const std::filesystem::path main_file = folder.write("session.json", "");
  CHECK(input_at(main_file) == input_at(folder.path()));
  CHECK(input_at(folder.write("second.json", "")) != input_at(folder.path()));
}

TEST_CASE("a mistake in session.json is named with its place") {
  const Rig rig;
  const auto refuses = [&](const std::string& from, const std::string& to, const std::string& message) {
    CHECK_THROWS_WITH(rig.read(from, to), ContainsSubstring(message));
  };
  refuses("\"guess\"", "\"gues\"", "cameras.front.gues is not a known key. Write \"guess\"");
  refuses("\"depth_unit_m\"", "\"depth_unit\"", "Write \"depth_unit_m\"");
  refuses("\"T_base_ee\"", "\"T_base_e\"", "frames[1].T_base_e is not a known key");
  refuses("\"base\"", "\"table\"", "cameras.front.mount is \"table\"");
  refuses("[0, -1, 0, 1]", "[0, 1, 0, 1]", "cameras.front.guess is not a rigid transform");
  refuses("[0, -1, 0, 1]", "[0, -1, 0, 1000]", "Give the translation in metres");
  refuses("[0, -1, 0, 1]", "[0, -1, 0, NaN]", "session.json: is not valid JSON");
  refuses("\"width\"", "\"dist\": [0.1, 0], \"width\"", "Undistort the depth");
  refuses("\"lift\": 0.25", "", "frames[0].joints is empty");
  refuses("0.25", "250", "frames[0].joints.lift is 250");
  refuses("\"lift\"", "\"Lift_1\"", "The joints with no value are lift");
  refuses("\"front\": \"0.png\"", "\"rear\": \"0.png\"", "frames[0].depth.rear is not one of the cameras");
  refuses("\"front\": \"0.png\"", "\"front\": \"1.png\"", "1.png: cannot be read");
  refuses("\"robot\": \"arm.urdf\",", "", "frames[0] does not say where the wrist camera's link is");
  refuses("\"width\": 80, \"height\": 60,", "", "Add the \"width\" and \"height\"");
  refuses("\"height\": 60", "\"height\": 45", "cropped or stretched");
  refuses("\"uuid\": \"cell-3\",", "\"uuid\": \"a\", \"uuid\": \"b\",", "occurs twice");
  refuses("\"cell-3\"", std::string(100, '['), "nested deeper");
}

}  // namespace
}  // namespace rigfit::test
