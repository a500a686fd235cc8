#pragma once

#include <vector>

#include "core/depth/surface/search.h"

namespace rigfit::surface {

struct CameraFit {
  Matrix6 covariance = Matrix6::Zero();  // of a step in the camera's own frame
  bool has_free_direction = false;
  bool settled = true;
  Agreement robot;
  Agreement scene;
  std::vector<Agreement> views;  // in the order of Problem::views_of: with the robot, or else with the scene
};

struct JointFit {
  RigState state;
  std::vector<CameraFit> cameras;
};

// Refines every found camera together with the depth corrections, the time offset and the robot's small errors.
JointFit fit_jointly(Workspace& workspace, const std::vector<Sighting>& sightings);

}  // namespace rigfit::surface
