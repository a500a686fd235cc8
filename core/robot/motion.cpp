#include "core/robot/motion.h"

#include "core/robot/joint_curve.h"

namespace rigfit {

RobotPosture Motion::posture(int frame, double delay) const {
  RobotPosture result{.base_from_ee = recorded_ee_at(*this, frame, delay)};
  if (!robot) return result;
  result.base_from_link.resize(robot->tree.links.size());
  if (frames[frame].joints.size() != robot->tree.variables.size()) return result;
  const std::vector<double> joints = joints_at(*this, frame, delay);
  for (std::size_t link = 0; const Pose& pose : robot->tree.link_poses<double>(joints)) {
    if (pose.matrix().allFinite()) result.base_from_link[link] = pose;
    ++link;
  }
  if (!result.base_from_ee && ee_link) result.base_from_ee = result.base_from_link[*ee_link];
  return result;
}

bool Motion::is_tool(int link) const {
  if (!ee_link || !robot->tree.descends_from(link, *ee_link)) return false;
  return link != *ee_link || robot->tree.links[link].joint == JointType::fixed;
}

}  // namespace rigfit
