#include "core/robot/joint_offsets.h"

#include <algorithm>

namespace rigfit {

std::vector<int> inner_joints(const Motion& motion) {
  std::vector<int> variables;
  if (!motion.robot) return variables;
  const KinematicTree& tree = motion.robot->tree;
  const auto is_arm_joint = [&](int link) {
    return tree.links[link].joint != JointType::fixed && !motion.is_tool(link);
  };
  for (int link = 0; link < std::ssize(tree.links) && variables.size() < kMaxInnerJoints; ++link) {
    if (!is_arm_joint(link) || tree.links[link].joint != JointType::revolute) continue;
    bool follows = false;
    bool leads = false;
    for (int other = 0; other < std::ssize(tree.links); ++other) {
      if (other == link || !is_arm_joint(other)) continue;
      follows = follows || tree.descends_from(link, other);
      leads = leads || tree.descends_from(other, link);
    }
    const int variable = tree.links[link].variable;
    if (follows && leads && std::ranges::count(variables, variable) == 0) variables.push_back(variable);
  }
  return variables;
}

std::vector<double> by_variable(const Motion& motion, const JointOffsets& offsets) {
  if (!motion.robot || offsets.empty()) return {};
  std::vector<double> values(motion.robot->tree.variables.size());
  for (const auto& [name, angle] : offsets) {
    if (const std::optional<int> variable = motion.robot->tree.find_variable(name)) values[*variable] = angle;
  }
  return values;
}

}  // namespace rigfit
