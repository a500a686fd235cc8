#pragma once

#include <vector>

#include "core/search/depth/search.h"

namespace rigfit::surface {

struct ViewFit {
  int frame = 0;
  Agreement robot;
  Agreement scene;
};

struct CameraFit {
  Matrix6 covariance = Matrix6::Zero();  // of a step in the camera's own frame
  bool keeps_start = false;              // in some direction
  bool settled = true;
  double depth_surprise = 0;  // the largest of its depth scale's, offset's and bias's; see Uncertainty
  PoseGap hidden_error;       // what the arm's misfit to its model adds to the covariance
  Agreement robot;
  Agreement arm;  // the robot without its tool
  Agreement scene;
  std::vector<ViewFit> views;  // in the order of time
};

struct JointFit {
  RigState state;
  std::vector<CameraFit> cameras;
  std::vector<CloudData> scenes;  // each view's points without the robot; empty if nothing was matched with them
};

// Refines every found camera together with the depth corrections, the time offset and the robot's small errors.
JointFit fit_jointly(Workspace& workspace, const std::vector<Sighting>& sightings);

}  // namespace rigfit::surface
