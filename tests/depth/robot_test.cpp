#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <functional>
#include <numeric>

#include "core/base/random.h"
#include "core/depth/frame_choice.h"
#include "core/depth/robot_mask.h"
#include "core/io/baked_robot.h"
#include "core/io/urdf/urdf.h"
#include "tests/support/scratch_folder.h"

namespace rigfit::test {
namespace {

using Catch::Matchers::ContainsSubstring;

Motion droid_motion(int rows, const std::function<double(double)>& first_joint) {
  Motion motion{.robot = droid_robot(), .timed = true};
  motion.ee_link = motion.robot->tree.find_link(kDroidFlange);
  for (int row = 0; row < rows; ++row) {
    const double time = 0.07 * row + 0.004 * (row % 3);
    motion.frames.push_back({time, {first_joint(time), 0, 0, -2, 0, 2, 0, 0}});
  }
  return motion;
}

TEST_CASE("the built-in arm follows Franka's Denavit-Hartenberg table") {
  constexpr double kQuarter = radians(90);
  const std::array<Vector3, 8> a_d_alpha{Vector3(0, 0.333, 0),
                                         Vector3(0, 0, -kQuarter),
                                         Vector3(0, 0.316, kQuarter),
                                         Vector3(0.0825, 0, kQuarter),
                                         Vector3(-0.0825, 0.384, -kQuarter),
                                         Vector3(0, 0, kQuarter),
                                         Vector3(0.088, 0, kQuarter),
                                         Vector3(0, 0.107, 0)};
  Random random(1);
  std::vector<double> joints(8);
  Pose flange = Pose::Identity();
  for (int i = 0; i < 8; ++i) {
    joints[i] = i < 7 ? random.uniform(-2, 2) : 0;
    flange = flange * pose_from_xyz_rpy({a_d_alpha[i][0], 0, 0}, {a_d_alpha[i][2], 0, 0}) *
             pose_from_xyz_rpy({0, 0, a_d_alpha[i][1]}, {0, 0, joints[i]});
  }
  const KinematicTree& tree = droid_robot()->tree;
  const PoseGap gap = gap_between(tree.link_poses<double>(joints)[*tree.find_link(kDroidFlange)], flange);
  CHECK(gap.distance < 1e-9);
  CHECK(gap.angle < 1e-9);
}

TEST_CASE("the built-in gripper opens to 85.4 mm and closes") {
  const RobotModel& robot = *droid_robot();
  const auto opening = [&](double closed) {
    const std::vector<Pose> poses = robot.tree.link_poses<double>(std::vector<double>{0, 0, 0, 0, 0, 0, 0, closed});
    const auto pad = [&](const char* name) {
      const int link = *robot.tree.find_link(name);
      return Vector3(poses[link] * Vector3(robot.surfaces[link].bounds.min().x(), 0, 0));
    };
    return (pad("left_fingertip") - pad("right_fingertip")).norm();
  };
  CHECK(std::abs(opening(0) - 0.0854) < 1e-4);
  CHECK(opening(1) < 5e-4);
}

TEST_CASE("joints between rows follow the true motion more closely than a straight line can") {
  const auto swing = [](double time) { return std::sin(3 * time); };
  const Motion motion = droid_motion(30, swing);
  for (int row = 3; row < 27; ++row) {
    const Pose link = *motion.posture(row, -0.035).base_from_link[1];
    CHECK(std::abs(rotation_vector(link.linear()).z() - swing(motion.frames[row].time - 0.035)) < 6e-4);
  }
  CHECK(gap_between(*motion.posture(0, -1).base_from_ee, *motion.posture(0).base_from_ee).distance == 0);
}

TEST_CASE("frames are chosen where the robot moves, not evenly in time") {
  const Motion motion = droid_motion(100, [](double time) { return std::max(time - 6, 0.0); });
  std::vector<int> all(100);
  std::iota(all.begin(), all.end(), 0);
  const std::vector<int> chosen = frames_by_pose_variety(motion, all, 6);
  CHECK(std::ranges::count_if(chosen, [](int frame) { return frame > 85; }) == 5);
  CHECK(frames_by_pose_variety(motion, {4, 2}, 6).size() == 2);
}

TEST_CASE("the mask covers the robot and what it holds, and leaves the table") {
  const Motion motion = droid_motion(1, [](double) { return 0.3; });
  const RobotPosture posture = motion.posture(0);
  const Pose camera = look_at({1, 1, 1}, {0, 0, 0});
  const RobotMask mask(motion, posture, camera, 0.01, 0.05);
  const auto covers = [&](const Vector3& point) { return mask.covers((camera.inverse() * point).cast<float>()); };
  CHECK(covers({0, 0, 0.3}));
  CHECK(covers(*posture.base_from_ee * Vector3(0, 0, 0.19)));
  CHECK_FALSE(covers(*posture.base_from_ee * Vector3(0, 0, 0.25)));
  CHECK_FALSE(covers({0.5, 0, 0}));
}

// A tetrahedron in millimetres, with its faces wound inwards.
constexpr const char* kMesh = "v 0 0 0\nv 100 0 0\nv 0 100 0\nv 0 0 100\nf 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n";
std::string urdf_with(const std::string& mesh) {
  return R"(<robot name="r">
    <link name="base"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
    <link name="slide"><visual><geometry>)" +
         mesh + R"(</geometry></visual></link>
    <link name="twin"/>
    <joint name="rail" type="prismatic"><parent link="base"/><child link="slide"/><origin xyz="0 0 1"/>
      <axis xyz="2 0 0"/><limit lower="0" upper="1" effort="1" velocity="1"/></joint>
    <joint name="copy" type="continuous"><parent link="slide"/><child link="twin"/><axis xyz="0 1 0"/>
      <mimic joint="rail" multiplier="-2" offset="0.1"/></joint></robot>)";
}

TEST_CASE("a URDF gives its joints and the outside of its shapes") {
  const ScratchFolder folder;
  folder.write("arm/meshes/part.obj", kMesh);
  InputLog files;
  const RobotModel robot = read_urdf(
      folder.write("arm/urdf/arm.urdf",
                   urdf_with(R"(<mesh filename="package://arm/meshes/part.obj" scale="0.001 0.001 0.001"/>)")),
      files);
  REQUIRE(robot.tree.variables.size() == 1);
  const Pose twin = robot.tree.link_poses<double>(std::vector{0.3})[*robot.tree.find_link("twin")];
  CHECK(gap_between(twin, pose_from_xyz_rpy({0.3, 0, 1}, {0, -0.5, 0})).distance < 1e-12);
  CHECK(gap_between(twin, pose_from_xyz_rpy({0.3, 0, 1}, {0, -0.5, 0})).angle < 1e-12);
  for (const auto& [link, centre] : {std::pair(0, 0.0F), std::pair(1, 0.025F)}) {
    const std::vector<Surfel>& surfels = robot.surfaces[link].surfels;
    CHECK(surfels.size() > 1000);
    CHECK(std::ranges::all_of(surfels, [&](const Surfel& surfel) {
      return surfel.normal.dot(surfel.point - Eigen::Vector3f::Constant(centre)) > 0;
    }));
  }
}

TEST_CASE("a URDF's faults are named") {
  const ScratchFolder folder;
  folder.write("part.obj", kMesh);
  InputLog files;
  const auto read = [&](const std::string& text) { read_urdf(folder.write("arm.urdf", text), files); };
  CHECK_THROWS_WITH(read(urdf_with(R"(<mesh filename="part.obj"/>)")), ContainsSubstring("in millimetres"));
  CHECK_THROWS_WITH(read(urdf_with(R"(<mesh filename="package://a/b.stl"/>)")),
                    ContainsSubstring("b.stl is not found"));
  CHECK_THROWS_WITH(read("<robot"), ContainsSubstring("arm.urdf: is not a valid URDF"));
}

}  // namespace
}  // namespace rigfit::test
