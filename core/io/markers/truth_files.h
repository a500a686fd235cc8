#pragma once

#include "core/io/json_input.h"
#include "core/markers/scene.h"

namespace rigfit::markers {

constexpr const char* kTruthFile = "pose.json";

// Refuses an object that lacks a member for one of the robot's variables.
void require_joints(const JsonInput& by_joint, const Robot& robot, const std::string& remedy);

// By variable, from pose.json.
std::vector<double> read_true_joints(const std::filesystem::path& file, const Robot& robot);

// From the first render_<camera>.json in the folder. A real recording has none.
std::vector<ObservedMarker> read_true_markers(const std::filesystem::path& folder);

// A joint value in metres or radians, where `unit` names its own.
double in_base_units(const JsonInput& value, const JsonInput& unit, const Variable& variable);

}  // namespace rigfit::markers
