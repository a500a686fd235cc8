#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/io/json_output.h"
#include "core/pipeline/markers/module.h"
#include "service/cli/commands.h"

namespace rigfit {
namespace {

Json json_of(const markers::Evaluation& evaluation) {
  const auto figure = [](std::optional<double> value) { return value ? Json(rounded(*value, 5)) : Json(); };
  Json json;
  for (const markers::JointError& joint : evaluation.joints) {
    Json& entry = json["joints"][joint.name];
    entry["error"] = figure(joint.error);
    entry["sigma"] = figure(joint.sigma);
    entry["unit"] = joint.unit;
    entry["confidence"] = joint.confidence;
  }
  for (const auto& [name, error] : evaluation.points) json["points_mm"][name] = figure(error);
  for (const markers::MarkerError& marker : evaluation.markers) {
    Json& entry = json["markers"][std::to_string(marker.id)];
    entry["position_mm"] = figure(marker.position_mm);
    entry["normal_deg"] = figure(marker.normal_deg);
  }
  return json;
}

void print_marker_errors(const std::vector<markers::MarkerError>& errors, double markers::MarkerError::* part,
                         const char* name, const char* unit) {
  double mean = 0;
  for (const markers::MarkerError& error : errors) mean += error.*part / double(errors.size());
  const markers::MarkerError& worst = *std::ranges::max_element(errors, {}, part);
  fmt::println("{:<24} {:>9.4f} {:<3}  mean of {}; worst {:.4f}, marker {}", name, mean, unit, errors.size(),
               worst.*part, worst.id);
}

void print_table(const markers::Evaluation& evaluation) {
  const auto figure = [](std::optional<double> value) { return value ? fmt::format("{:.4f}", *value) : "unknown"; };
  fmt::println("{:<24} {:>9}", "", "error");
  for (const markers::JointError& joint : evaluation.joints) {
    fmt::println("{:<24} {:>9} {:<3}  {}{}", joint.name, figure(joint.error), joint.unit, joint.confidence,
                 joint.sigma ? ", sigma " + figure(joint.sigma) : "");
  }
  for (const auto& [name, error] : evaluation.points) fmt::println("{:<24} {:>9} mm", name, figure(error));
  if (evaluation.markers.empty()) return;
  print_marker_errors(evaluation.markers, &markers::MarkerError::position_mm, "marker positions", "mm");
  print_marker_errors(evaluation.markers, &markers::MarkerError::normal_deg, "marker normals", "deg");
}

}  // namespace

ExitStatus evaluate_scene(const std::filesystem::path& result_file, const std::filesystem::path& truth_file,
                          const std::filesystem::path& robot_file, bool json) {
  const markers::Evaluation evaluation = markers::jobs().evaluate({result_file, truth_file, robot_file});
  if (json) {
    fmt::print("{}", json_text(json_of(evaluation)));
  } else {
    print_table(evaluation);
  }
  return ExitStatus::done;
}

}  // namespace rigfit
