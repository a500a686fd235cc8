#include "rigfit/pose.h"

#include <nlohmann/json.hpp>

#include "core/api/images.h"
#include "core/base/parallel.h"
#include "core/io/json_input.h"
#include "core/io/json_output.h"
#include "core/pipeline/markers/module.h"
#include "core/pipeline/session_run.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;

RobotPose pose_of(const markers::RobotState& state) {
  RobotPose result{.trusted = state.trusted()};
  for (const markers::JointState& joint : state.joints) {
    const double unit = joint.unit.size;
    result.joints.push_back({joint.name, joint.value ? std::optional(*joint.value / unit) : std::nullopt,
                             joint.sigma / unit, joint.unit.name,
                             std::string(markers::kConfidenceNames[int(joint.confidence)]), joint.reason});
  }
  for (const markers::Warning& warning : state.warnings) result.warnings.push_back(warning.message);
  return result;
}

RobotPose solve(const markers::Capture& capture, const RobotDescription& description, const PoseOptions& options) {
  const markers::Jobs& jobs = markers::jobs();
  const markers::Robot robot = jobs.read_robot(
      description.json.empty() ? JsonInput::read(description.file) : JsonInput::parse(description.json, "the robot"));
  markers::RobotState state;
  with_threads(options.threads, [&] { state = jobs.find_pose(robot, {capture}, {.method = options.method}); });
  return pose_of(state);
}

markers::Capture capture_of(const std::vector<ScenePhoto>& photos) {
  markers::Capture capture;
  for (const ScenePhoto& photo : photos) {
    const std::string label = "camera " + photo.name;
    expect_picture(photo.picture, label, markers::kMinPhotoSide, markers::kMaxPhotoSide);
    std::vector<double> matrix;
    for (const auto& row : photo.K) matrix.insert(matrix.end(), row.begin(), row.end());
    auto& camera = capture.cameras.emplace_back();
    camera.name = photo.name;
    camera.lens_file = camera.pose_file = label;
    camera.lens = lens_from(matrix, photo.distortion, photo.fisheye, label);
    camera.picture = [&image = photo.picture] {
      return markers::Picture{image.width, image.height, planes_of(image).luma.values};
    };
    if (photo.T_world_camera)
      camera.world_from_camera = JsonInput::parse(json_line(*photo.T_world_camera), label + "'s T_world_camera").pose();
  }
  return capture;
}

}  // namespace

RobotPose pose(const fs::path& scene, const RobotDescription& robot, const PoseOptions& options) {
  if (options.out.empty()) return solve(markers::jobs().read_scene(scene, options.cameras), robot, options);
  expect_output_folder(options.out);
  if (!robot.json.empty()) throw InputError("out needs the robot in a file, which the result names", "Give its path");
  markers::PoseOutcome outcome;
  with_threads(options.threads, [&] {
    outcome = markers::jobs().pose({.scenes = {scene},
                                    .robot = robot.file,
                                    .out = options.out,
                                    .cameras = options.cameras,
                                    .method = options.method,
                                    .is_direct = true});
  });
  RobotPose result = pose_of(outcome.state);
  result.warnings = outcome.warnings;
  result.folder = outcome.folder;
  return result;
}

RobotPose pose(const std::vector<ScenePhoto>& photos, const RobotDescription& robot, const PoseOptions& options) {
  if (!options.out.empty() || !options.cameras.empty()) {
    throw InputError("out and cameras are only for a scene in files", "Leave them out");
  }
  return solve(capture_of(photos), robot, options);
}

}  // namespace rigfit
