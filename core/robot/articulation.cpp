#include "core/robot/articulation.h"

#include <algorithm>

namespace rigfit {

void Articulation::update(const KinematicTree& tree, std::span<const double> values) {
  base_from_link = tree.link_poses(values);
  twists.resize(tree.links.size());
  for (std::size_t i = 0; i < tree.links.size(); ++i) {
    const Link& link = tree.links[i];
    if (link.parent < 0) twists[i].setZero(6, Eigen::Index(values.size()));
    if (link.parent >= 0) twists[i] = twists[link.parent];
    if (link.joint == JointType::fixed) continue;
    const Vector3 axis = link.multiplier * (base_from_link[i].linear() * link.axis);
    auto twist = twists[i].col(link.variable);
    twist.head<3>() += link.joint == JointType::linear ? axis : base_from_link[i].translation().cross(axis);
    if (link.joint == JointType::revolute) twist.tail<3>() += axis;
  }
}

std::vector<int> variables_moving(const KinematicTree& tree, int link) {
  if (link < 0) return {};
  std::vector<int> variables = variables_moving(tree, tree.links[link].parent);
  const int own = tree.links[link].variable;
  if (own >= 0 && std::ranges::count(variables, own) == 0) variables.push_back(own);
  return variables;
}

}  // namespace rigfit
