#pragma once

#include "core/io/json_input.h"
#include "core/markers/robot_state.h"

namespace rigfit::markers {

constexpr const char* kTruthFile = "pose.json";

// By variable, from robot_state.json. `remedy` is for one that lacks some.
std::vector<JointState> read_solved_joints(const JsonInput& state, const Robot& robot, const std::string& remedy);

// By variable, from pose.json.
std::vector<double> read_true_joints(const std::filesystem::path& file, const Robot& robot);

// From the first render_<camera>.json in the folder. A real recording has none.
std::vector<ObservedMarker> read_true_markers(const std::filesystem::path& folder);

}  // namespace rigfit::markers
