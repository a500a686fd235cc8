#pragma once

#include <vector>

#include "core/depth/surface/linearisation.h"

namespace rigfit::surface {

// Directions in the space of all cameras' poses, one a column, that the depth does not constrain. Each is one standard
// deviation of the starts' priors long, and they are at right angles in that measure.
using FreeDirections = Eigen::MatrixXd;

// The step that minimises the equations with the priors added, and with the free directions held at the starts.
Eigen::VectorXd solve_step(NormalEquations equations, const Unknowns& unknowns, const FreeDirections& free);

struct PoseUncertainty {
  Eigen::MatrixXd covariance;  // of all cameras' poses
  FreeDirections free;
  // For each unknown, how many standard deviations the depth puts it from its prior, allowing for the doubt
  // in both.
  Eigen::VectorXd surprise;
  double arm_misfit = 0;  // how far the arm's links lie from their model along an axis, as a root mean square
};

// Noisy normals make a plane seem to resist sliding along itself. `noise` is that false stiffness, measured from the
// difference between the two views' normals. A direction whose stiffness is mostly false, or the start's, is free;
// in the others, only the true stiffness counts.
PoseUncertainty pose_uncertainty(const NormalEquations& equations, const NormalEquations& noise,
                                 const Unknowns& unknowns);

// The covariance of all cameras' poses from leaving out each frame in turn. It shows what no noise model does: errors
// that a whole frame shares, as from the robot's own positioning.
Eigen::MatrixXd frame_scatter(const Linearisation& linearisation, const std::vector<int>& frames,
                              const Unknowns& unknowns, const FreeDirections& free);

}  // namespace rigfit::surface
