#include "core/depth/frame_choice.h"

#include <algorithm>

namespace rigfit {
namespace {

constexpr double kLever = 0.4;           // metres; a turn counts as the shift that it gives a point this far away
constexpr double kJointLever = 0.05;     // the same for each joint, which tells apart postures with one flange pose
constexpr double kWholeDuration = 0.02;  // metres that the recording's first and last frames count as apart

// A point in a space where distance is how different two frames are.
Eigen::VectorXd describe(const Motion& motion, int frame) {
  const int joints = motion.robot ? int(motion.robot->tree.variables.size()) : 0;
  Eigen::VectorXd description = Eigen::VectorXd::Zero(13 + joints);
  if (const auto ee = motion.posture(frame).base_from_ee) {
    description.head<3>() = ee->translation();
    description.segment<9>(3) = ee->linear().reshaped() * (kLever / std::numbers::sqrt2);
  }
  description[12] = kWholeDuration * frame / double(motion.frames.size());
  const std::vector<double>& values = motion.frames[frame].joints;
  for (int joint = 0; joint < std::min(joints, int(values.size())); ++joint) {
    description[13 + joint] = std::isnan(values[joint]) ? 0 : kJointLever * values[joint];
  }
  return description;
}

}  // namespace

std::vector<int> frames_by_pose_variety(const Motion& motion, const std::vector<int>& candidates, int count) {
  if (candidates.empty()) return {};
  std::vector<Eigen::VectorXd> points(candidates.size());
  std::ranges::transform(candidates, points.begin(), [&](int frame) { return describe(motion, frame); });
  std::vector<double> distances(points.size(), std::numeric_limits<double>::infinity());
  std::vector<int> chosen;
  for (std::size_t next = points.size() / 2; chosen.size() < std::min<std::size_t>(count, points.size());) {
    chosen.push_back(candidates[next]);
    for (std::size_t i = 0; i < points.size(); ++i) {
      distances[i] = std::min(distances[i], (points[i] - points[next]).squaredNorm());
    }
    next = std::ranges::max_element(distances) - distances.begin();
  }
  return chosen;
}

}  // namespace rigfit
