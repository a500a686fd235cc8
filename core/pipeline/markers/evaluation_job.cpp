#include <map>

#include "core/io/markers/robot_file.h"
#include "core/io/markers/stage_files.h"
#include "core/io/markers/truth_files.h"
#include "core/io/recorded_source.h"
#include "core/markers/evaluation.h"
#include "core/pipeline/markers/jobs.h"

namespace rigfit::markers {
namespace {

namespace fs = std::filesystem;

std::vector<MarkerError> marker_errors(const fs::path& observed_file, const fs::path& truth_folder) {
  if (!fs::exists(observed_file)) return {};
  std::map<int, ObservedMarker> truth;
  for (const ObservedMarker& marker : read_true_markers(truth_folder)) truth.emplace(marker.id, marker);
  std::vector<MarkerError> errors;
  for (const ObservedMarker& observed : read_observed_markers(observed_file, true)) {
    if (!truth.contains(observed.id)) continue;
    const ObservedMarker& known = truth[observed.id];
    errors.push_back(
        {observed.id, (observed.position - known.position).norm() / kMillimetre,
         degrees(std::atan2(observed.normal.cross(known.normal).norm(), observed.normal.dot(known.normal)))});
  }
  return errors;
}

}  // namespace

Evaluation run_evaluation(const EvaluationJob& job) {
  const JsonInput result = JsonInput::read(job.result);
  const Robot robot =
      read_robot(JsonInput::read(job.robot.empty() ? find_source(job.result, result["robot"].text()) : job.robot));
  const std::vector<JointState> solved =
      read_solved_joints(result, robot, "Give the robot.json that it was solved with as --robot");
  const std::vector<double> truth = read_true_joints(job.truth, robot);
  Evaluation evaluation;
  std::vector<std::optional<double>> joints;
  for (std::size_t i = 0; i < solved.size(); ++i) {
    const Variable& variable = robot.tree.variables[i];
    JointError& error = evaluation.joints.emplace_back(variable.name, variable.type == JointType::linear ? "mm" : "deg",
                                                       std::string(kConfidenceNames[int(solved[i].confidence)]));
    const std::optional<double> value = joints.emplace_back(solved[i].value);
    if (value) error.error = std::abs(difference(variable, *value, truth[i])) / promise_of(variable);
    if (!std::isnan(solved[i].sigma)) error.sigma = solved[i].sigma / promise_of(variable);
  }
  for (const Landmark& landmark : landmarks_of(robot)) {
    const std::optional<double> error = landmark_error(robot, landmark, joints, truth);
    evaluation.points.emplace_back(landmark.name, error ? std::optional(*error / kMillimetre) : std::nullopt);
  }
  evaluation.markers =
      marker_errors(fs::absolute(job.result).parent_path() / kMarkerPosesFile, fs::absolute(job.truth).parent_path());
  return evaluation;
}

}  // namespace rigfit::markers
