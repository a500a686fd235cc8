#pragma once

#include <span>

#include "core/markers/robot_state.h"

namespace rigfit::markers {

// Stage 4: the joints in the first scene. Any further scenes show the same pose but for the `turned` variables.
RobotState solve_joints(const Robot& robot, std::span<const Scene> scenes, const std::vector<int>& turned = {});

// Stages 2, 3 and 3b, for a scene that has its detections.
void locate_and_triangulate(const Robot& robot, Scene& scene);

}  // namespace rigfit::markers
