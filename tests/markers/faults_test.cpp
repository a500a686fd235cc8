#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/base/random.h"
#include "tests/markers/fixtures.h"

namespace rigfit::markers {
namespace {

using Catch::Matchers::ContainsSubstring;

struct Workshop {
  Robot robot = example_arm();
  StagedScene staged = stage_scene(robot, SceneKind::webcam, 5, robot.staging.poses[1].second);
  Scene scene = observe(staged);

  void hide_board(View& view) const {
    erase_markers(view, [&](int id) { return robot.on_board(robot.markers[*robot.find_marker(id)]); });
  }

  void give_poses() {
    for (std::size_t i = 0; i < scene.views.size(); ++i)
      scene.views[i].camera = {staged.cameras[i].world_from_camera, PoseSource::given};
  }

  // Checks that the fault is named, and that both kinds of method are right in spite of it.
  void expect_right(const std::string& named) {
    for (const Method method : {Method::reprojection, Method::hybrid}) {
      robot.settings.method = method;
      const RobotState state = solve(robot, scene);
      CHECK_THAT(warnings_of(state), ContainsSubstring(named));
      CHECK(warnings_of(state).empty() == named.empty());
      CHECK(worst_error(robot, state, staged) < 0.25);
    }
  }

  void expect_distrust(const std::string& named) const {
    const RobotState state = solve(robot, scene);
    CHECK_THAT(warnings_of(state), ContainsSubstring(named));
    CHECK(std::ranges::none_of(state.joints, &JointState::trusted));
  }
};

}  // namespace

TEST_CASE_METHOD(Workshop, "a camera that sees no board is located from the robot") {
  hide_board(scene.views[1]);
  expect_right("");
  CHECK(gap_between(*solve(robot, scene).cameras[1].world_from_camera, staged.cameras[1].world_from_camera).distance <
        0.015);
}

TEST_CASE_METHOD(Workshop, "without the board or given poses nothing is known") {
  for (View& view : scene.views) hide_board(view);
  expect_distrust("camera a is left out");
}

TEST_CASE_METHOD(Workshop, "a photo of another instant is left out, unless there is no majority") {
  std::vector<double> later = staged.joints;
  later[2] += radians(2);
  scene.views[2] = observe(stage_scene(robot, SceneKind::webcam, 5, later)).views[2];
  expect_right("camera_left_out: camera c");
  scene.views = {scene.views[1], scene.views[2]};
  CHECK(std::ranges::none_of(std::span<const JointState>(solve(robot, scene).joints).subspan(2), &JointState::trusted));
}

TEST_CASE_METHOD(Workshop, "a wrong given pose gives way to the board, or to the other cameras") {
  give_poses();
  scene.views[3].camera.world_from_camera->translate(Vector3(0.025, 0, 0));
  expect_right("given_pose_rejected: camera d has a given pose 25 mm");
  for (View& view : scene.views) hide_board(view);
  const RobotState state = solve(robot, scene);
  CHECK_THAT(warnings_of(state), ContainsSubstring("camera_left_out: camera d"));
  for (std::size_t i = 0; i < state.joints.size(); ++i) CHECK(joint_error(robot, state, staged, i) < 0.25);
}

TEST_CASE_METHOD(Workshop, "a misplaced marker is left out") {
  for (const double millimetres : {3.0, 40.0}) {
    robot = example_arm();
    robot.markers[*robot.find_marker(59)].link_from_marker.translate(Vector3(millimetres / 1000, 0, 0));
    expect_right("marker_left_out: marker 59 on LeftJaw");
  }
}

TEST_CASE_METHOD(Workshop, "thirty misplaced markers on a large board are left out, and no others") {
  for (int i = 0; i < 256; ++i) {
    robot.markers.push_back(
        {100 + i, 0, pose_from_xyz_rpy(0.04 * Vector3(i % 16 - 8, i >> 4, -1) - Vector3(0, 0.32, 0)), 0.03, true});
  }
  staged = stage_scene(robot, SceneKind::webcam, 5, staged.joints);
  std::vector<int> misplaced;
  for (int id = 100; misplaced.size() < 30; id += 7) {
    robot.markers[*robot.find_marker(id)].link_from_marker.translate(Vector3(0.003, 0, 0));
    misplaced.push_back(id);
  }
  const RobotState state = solve(robot, observe(staged));
  CHECK(state.markers_left_out == misplaced);
  CHECK(worst_error(robot, state, staged) < 0.1);
}

TEST_CASE_METHOD(Workshop, "of many cameras, those of another instant are left out, and no others") {
  robot = with_cameras(robot, 30);
  staged = stage_scene(robot, SceneKind::webcam, 5, staged.joints);
  scene = observe(staged);
  std::vector<double> later = staged.joints;
  later[2] += radians(5);
  const Scene moved = observe(stage_scene(robot, SceneKind::webcam, 5, later));
  for (std::size_t i = 0; i < 30; i += 7) scene.views[i] = moved.views[i];
  const RobotState state = solve(robot, scene);
  for (std::size_t i = 0; i < 30; ++i) CHECK((state.cameras[i].markers == 0) == (i % 7 == 0));
  CHECK(worst_error(robot, state, staged) < 0.1);
}

TEST_CASE_METHOD(Workshop, "a fisheye lens that is not marked as one is suspected") {
  for (StagedCamera& camera : staged.cameras) {
    camera.lens.distortion = camera.calibrated_lens.distortion = {0.05, -0.02, 0.03, -0.01};
    camera.lens.fisheye = true;
  }
  scene = observe(staged);
  expect_distrust("set fisheye_model to 1");
  for (View& view : scene.views) view.lens.fisheye = true;
  expect_right("");
}

TEST_CASE_METHOD(Workshop, "an id that appears twice is left out") {
  scene.views[0].found.markers.front().id = scene.views[0].found.markers.back().id;
  expect_right("repeated_id: marker " + std::to_string(scene.views[0].found.markers.back().id));
}

TEST_CASE_METHOD(Workshop, "focal lengths that are 15% off are named and corrected") {
  scene.views[0].lens.zoom(1.15, 1.15);
  expect_right("+15% off");
  for (View& view : std::span(scene.views).subspan(1)) view.lens.zoom(0.85, 0.85);
  expect_right("focal_length: camera f");
}

TEST_CASE_METHOD(Workshop, "focal lengths that are off along one axis only are corrected") {
  const Scene whole = scene;
  for (const double stretch : {0.97, 0.985, 1.01, 1.02}) {
    for (std::size_t first = 0; first < 3; ++first) {
      scene.views = {whole.views[first], whole.views[first + 3]};
      for (View& view : scene.views) view.lens.zoom(stretch, 1);
      CAPTURE(stretch, first);
      CHECK(worst_trusted_error(robot, solve(robot, scene), staged) < 0.25);
    }
  }
}

TEST_CASE_METHOD(Workshop, "markers printed at another size are named and corrected") {
  for (Marker& marker : robot.markers) marker.size *= robot.on_board(marker) ? 1 : 1.2;
  expect_right("marker_size: the robot's markers measure 30 mm, but robot.json gives their size as 36 mm");
}

TEST_CASE_METHOD(Workshop, "spins that are all off by quarter turns are named and corrected") {
  for (const auto& [on_board, on_robot] : {std::pair(180, 180), {0, 90}, {-90, 0}}) {
    robot = example_arm();
    for (Marker& marker : robot.markers)
      marker.link_from_marker.rotate(
          Eigen::AngleAxisd(-radians(robot.on_board(marker) ? on_board : on_robot), Vector3::UnitZ()));
    CAPTURE(on_board, on_robot);
    expect_right("Add " + std::to_string(on_board != 0 ? on_board : on_robot) + " deg to each");
    CHECK_THAT(warnings_of(solve(robot, scene)), !ContainsSubstring("marker_size"));
  }
}

TEST_CASE_METHOD(Workshop, "a board printed to another scale is named, and not blamed on the lenses") {
  for (Marker& marker : robot.markers) {
    if (!robot.on_board(marker)) continue;
    marker.size *= 1.04;
    marker.link_from_marker.translation() *= 1.04;
  }
  expect_distrust("markers lie 104.0% as far apart");
  CHECK_THAT(warnings_of(solve(robot, scene)), !ContainsSubstring("focal_length"));
}

TEST_CASE_METHOD(Workshop, "joint origins in metres are named") {
  for (Link& link : robot.tree.links) link.parent_from_joint.translation() /= 1000;
  expect_distrust("metres given for millimetres");
}

TEST_CASE("no single fault at random ends in a trusted wrong value") {
  for (int seed = 0; seed < 45; ++seed) {
    Robot robot = example_arm();
    Random random(seed);
    StagedScene staged = stage_scene(robot, SceneKind::webcam, seed);
    random.shuffle(staged.cameras);
    staged.cameras.resize(3 + random.index(2));
    Scene scene = observe(staged);
    const double amount = std::exp(random.uniform(0, 4));
    if (seed % 3 == 0) {
      Pose& placement = robot.markers[*robot.find_marker(40 + int(random.index(24)))].link_from_marker;
      placement.translate(amount / 1000 * Vector3::Unit(Eigen::Index(random.index(3))));
    } else if (seed % 3 == 1) {
      scene.views[0].lens.zoom(1 + amount / 200, 1 + amount / 200);
    } else {
      std::swap(scene.views[0].found.markers.back().id, scene.views[0].found.markers[random.index(20)].id);
    }
    CAPTURE(seed, amount);
    CHECK(worst_trusted_error(robot, solve(robot, scene), staged) < 1);
  }
}

}  // namespace rigfit::markers
