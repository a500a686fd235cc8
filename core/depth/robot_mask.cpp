#include "core/depth/robot_mask.h"

#include <algorithm>

namespace rigfit {

RobotMask::RobotMask(const Motion& motion, const RobotPosture& posture, const Pose& base_from_camera,
                     double link_margin, double tool_margin) {
  for (int link = 0; link < int(posture.base_from_link.size()); ++link) {
    const Eigen::AlignedBox3f& bounds = motion.robot->surfaces[link].bounds;
    if (!posture.base_from_link[link] || bounds.isEmpty()) continue;
    const auto margin = Eigen::Vector3f::Constant(float(motion.is_tool(link) ? tool_margin : link_margin));
    const Eigen::AlignedBox3f padded(bounds.min() - margin, bounds.max() + margin);
    const Eigen::Isometry3f camera_from_link =
        (base_from_camera.inverse() * *posture.base_from_link[link]).cast<float>();
    boxes_.push_back({camera_from_link.inverse(), padded, padded.transformed(camera_from_link)});
    whole_.extend(boxes_.back().around);
  }
}

bool RobotMask::covers(const Eigen::Vector3f& point_in_camera) const {
  if (!whole_.contains(point_in_camera)) return false;
  return std::ranges::any_of(boxes_, [&](const Box& box) {
    return box.around.contains(point_in_camera) &&
           box.bounds.contains(Eigen::Vector3f(box.link_from_camera * point_in_camera));
  });
}

}  // namespace rigfit
