#pragma once

#include "core/solve/joint_fit.h"

namespace rigfit::surface {

// A camera had one pose up to a frame, and another from a later one on.
struct Knock {
  int camera = 0;
  int last_before = 0;
  int first_after = 0;
  std::optional<Pose> step;  // the later pose in the earlier one's frame; none if it is too far to measure
  double gain = 0;           // how much better two poses fit than one, as a share of the points
};

// The clearest knock among the cameras that `fit` places, if there is any.
std::optional<Knock> find_knock(Workspace& workspace, const JointFit& fit);

// A knock so large that no pose of a fixed camera fits its views: all that it sees changes once, and only once.
std::optional<Knock> find_break(Workspace& workspace, int camera);

}  // namespace rigfit::surface
