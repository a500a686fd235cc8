#include "tests/markers/fixtures.h"

#include <nlohmann/json.hpp>

#include "core/base/random.h"
#include "core/io/markers/robot_file.h"
#include "core/markers/joints.h"

namespace rigfit::markers {

Robot robot_from(const std::string& json) {
  const JsonInput document = JsonInput::parse(json, "robot.json");
  Robot robot = read_robot(document);
  read_staging(document, robot);
  return robot;
}

std::string example_arm_json(const std::string& from, const std::string& to) {
  std::string json = example_robot().raw().dump();
  return json.replace(json.find(from), from.size(), to);  // throws if `from` is not there
}

Robot example_arm() { return robot_from(example_arm_json()); }

Robot with_cameras(Robot robot, int count) {
  robot.staging.cameras.clear();
  for (int i = 0; i < count; ++i) {
    const double angle = radians(360) * i / count;
    robot.staging.cameras.push_back(
        {std::to_string(i), {1.35 * std::cos(angle), 1.35 * std::sin(angle), 1.1}, {0, 0, 0.26}});
  }
  return robot;
}

Quad true_corners(const StagedMarker& staged, const StagedCamera& camera) {
  const Pose camera_from_marker = camera.world_from_camera.inverse() * staged.world_from_marker;
  Quad pixels;
  for (int i = 0; i < 4; ++i)
    pixels[i] = camera.lens.project((camera_from_marker * staged.marker.corner(i)).hnormalized());
  return pixels;
}

Scene observe(const StagedScene& staged, double noise_px) {
  Scene scene;
  for (const StagedCamera& camera : staged.cameras) {
    Random random(camera.seed);
    View& view = scene.views.emplace_back(camera.name, camera.calibrated_lens, Detections{1920, 1080});
    for (const StagedMarker& marker : staged.markers) {
      const Vector3 eye = marker.world_from_marker.inverse() * camera.world_from_camera.translation();
      if (eye.normalized().z() < 0.35) continue;
      Detection& detection = view.found.markers.emplace_back(marker.marker.id, true_corners(marker, camera));
      for (Vector2& corner : detection.corners)
        corner += Vector2{random.normal(0, noise_px), random.normal(0, noise_px)};
    }
  }
  return scene;
}

RobotState solve(const Robot& robot, Scene scene) {
  locate_and_triangulate(robot, scene);
  return solve_joints(robot, {&scene, 1});
}

void erase_markers(View& view, const std::function<bool(int id)>& chosen) {
  std::erase_if(view.found.markers, [&](const Detection& detection) { return chosen(detection.id); });
}

double joint_error(const Robot& robot, const RobotState& state, const StagedScene& staged, std::size_t variable) {
  if (!state.joints[variable].value) return HUGE_VAL;
  const double error = *state.joints[variable].value - staged.joints[variable];
  return std::abs(robot.tree.variables[variable].type == JointType::linear ? 1000 * error
                                                                           : std::remainder(degrees(error), 360));
}

double worst_trusted_error(const Robot& robot, const RobotState& state, const StagedScene& staged) {
  double worst = 0;
  for (std::size_t i = 0; i < state.joints.size(); ++i) {
    if (state.joints[i].trusted()) worst = std::max(worst, joint_error(robot, state, staged, i));
  }
  return worst;
}

double worst_error(const Robot& robot, const RobotState& state, const StagedScene& staged) {
  return state.trusted() ? worst_trusted_error(robot, state, staged) : HUGE_VAL;
}

std::string warnings_of(const RobotState& state) {
  std::string text;
  for (const Warning& warning : state.warnings) text += warning.kind + ": " + warning.message + "\n";
  return text;
}

}  // namespace rigfit::markers
