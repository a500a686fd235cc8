#pragma once

#include <functional>

#include "core/markers/robot_state.h"
#include "core/simulate/scene/stage.h"

namespace rigfit::markers {

Robot robot_from(const std::string& json);
Robot example_arm();
std::string example_arm_json(const std::string& from = "", const std::string& to = "");  // with one text replaced

// With so many test cameras in a ring around it.
Robot with_cameras(Robot robot, int count);

// Where a marker's corners truly lie in a camera's photo.
Quad true_corners(const StagedMarker& staged, const StagedCamera& camera);

// Stage 1 without photos: every marker that faces a camera, with noise on its corners.
Scene observe(const StagedScene& staged, double noise_px = 0.05);

// Stages 2 to 4.
RobotState solve(const Robot& robot, Scene scene);

void erase_markers(View& view, const std::function<bool(int id)>& chosen);

// In degrees or millimetres; infinite without a value.
double joint_error(const Robot& robot, const RobotState& state, const StagedScene& staged, std::size_t variable);

// The worst error of a trusted joint, and of all joints; the latter is infinite unless all are trusted.
double worst_trusted_error(const Robot& robot, const RobotState& state, const StagedScene& staged);
double worst_error(const Robot& robot, const RobotState& state, const StagedScene& staged);

// Each as "kind: message", on a line of its own.
std::string warnings_of(const RobotState& state);

}  // namespace rigfit::markers
