#pragma once

#include "core/judge/verdict.h"
#include "core/terms/depth/depth_fit.h"

namespace rigfit::surface {

struct DepthLimits {
  double max_conflict = 0;  // the share of points seen through that contradicts a pose; see SurfaceSettings
  double refuting_conflict = 0.5;
  double glimpse_conflict = 0.35;  // the same for a mere glimpse of the robot: thin fingers are often seen through
  double max_surprise = 4;         // sigmas

  // Points for each view.
  double glimpse = 12.5;
  double firmly_on_robot = 375;
  double much_of_arm = 1000;
  double enough_to_judge = 300;

  // A view is out of line if it has under this part of the better views' share of agreeing points, and this share of
  // conflicts.
  double out_of_line_agreement = 0.35;
  double out_of_line_conflict = 0.25;
};

// `fit` has views. `has_shapes` says whether the robot's model has any surface.
Testimony depth_testimony(const DepthFit& fit, Mount mount, bool has_shapes, const DepthLimits& limits);

}  // namespace rigfit::surface
