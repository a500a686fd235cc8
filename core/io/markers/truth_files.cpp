#include "core/io/markers/truth_files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/io/files.h"
#include "core/io/joint_state.h"
#include "rigfit/error.h"

namespace rigfit::markers {
namespace {

void require_joints(const JsonInput& by_joint, const Robot& robot, const std::string& remedy) {
  std::vector<std::string> missing;
  for (const Variable& variable : robot.tree.variables) {
    if (!by_joint.find(variable.name)) missing.push_back(variable.name);
  }
  if (missing.empty()) return;
  throw InputError(by_joint.file(),
                   fmt::format("is for another robot: it lacks the joints {}", fmt::join(missing, ", ")), remedy);
}

}  // namespace

std::vector<JointState> read_solved_joints(const JsonInput& state, const Robot& robot, const std::string& remedy) {
  require_joints(state["joints"], robot, remedy);
  std::vector<JointState> joints;
  joints.reserve(robot.tree.variables.size());
  for (const Variable& variable : robot.tree.variables)
    joints.push_back(read_joint_state(state["joints"][variable.name], variable.type));
  return joints;
}

std::vector<double> read_true_joints(const std::filesystem::path& file, const Robot& robot) {
  const JsonInput truth = JsonInput::read(file);
  const char* remedy = "Give the pose.json of a scene of this robot";
  if (!truth.find("position")) throw InputError(file, "has no \"position\", so it is no scene's truth", remedy);
  require_joints(truth["position"], robot, remedy);
  std::vector<double> joints(robot.tree.variables.size());
  std::ranges::transform(robot.tree.variables, joints.begin(), [&](const Variable& variable) {
    return truth["position"][variable.name].number() * read_unit(truth["units"][variable.name], variable.type).size;
  });
  return joints;
}

std::vector<ObservedMarker> read_true_markers(const std::filesystem::path& folder) {
  for (const std::filesystem::path& file : list_folder(folder)) {
    if (!file.filename().native().starts_with("render_") || extension_of(file) != ".json") continue;
    const JsonInput truth = JsonInput::read(file);
    if (!truth.find("T_world_camera_mm") || !truth.find("markers")) continue;  // a stage file
    std::vector<ObservedMarker> markers;
    for (const JsonInput& marker : truth["markers"].elements()) {
      markers.push_back({.id = marker["id"].integer(0, kMaxMarkerId),
                         .position = kMillimetre * marker["position_mm"].vector3(),
                         .normal = marker["normal"].vector3()});
    }
    return markers;
  }
  return {};
}

}  // namespace rigfit::markers
