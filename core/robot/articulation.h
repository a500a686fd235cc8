#pragma once

#include "core/robot/kinematic_tree.h"

namespace rigfit {

// The links' poses, and how each variable moves them.
struct Articulation {
  std::vector<Pose> base_from_link;
  // A column for each variable: the velocity of the link's point at the base's origin, then its angular velocity.
  std::vector<Eigen::Matrix<double, 6, Eigen::Dynamic>> twists;

  void update(const KinematicTree& tree, std::span<const double> values);
};

// The variables that move a link, from the root outwards, each once.
std::vector<int> variables_moving(const KinematicTree& tree, int link);

}  // namespace rigfit
