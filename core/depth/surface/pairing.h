#pragma once

#include <vector>

#include "core/depth/surface/workspace.h"

namespace rigfit::surface {

// A link's surface or one view's scene points, to be matched in another view.
struct Pairing {
  CloudData cloud;
  std::optional<int> source;  // a view
  int link = -1;              // where there is no source view
  int target = 0;
};

// Every link against the views of the cameras in `sees_robot`; each view against other cameras' at the same time; and
// each wrist view against others of its own. The robot is masked out of the scene points, as `state` places it.
std::vector<Pairing> pair_views(Workspace& workspace, const RigState& state, const std::vector<bool>& sees_robot);

// Where a view's camera and the robot's links are at its exposure.
struct Placement {
  RobotPosture posture;
  Pose base_from_camera = Pose::Identity();
};

// One for each view; those of cameras that take no part are left empty.
std::vector<Placement> place_views(const Problem& problem, const RigState& state, double later = 0);

Pose target_from_source(const Pairing& pairing, const std::vector<Placement>& placements);

}  // namespace rigfit::surface
