#pragma once

#include <vector>

#include "core/robot/motion.h"

namespace rigfit {

// Tells which of a camera's points lie on the robot or on what it holds: those within a margin of a link's box.
class RobotMask {
 public:
  RobotMask(const Motion& motion, const RobotPosture& posture, const Pose& base_from_camera, double link_margin,
            double tool_margin);

  bool covers(const Eigen::Vector3f& point_in_camera) const;

 private:
  struct Box {
    Eigen::Isometry3f link_from_camera;
    Eigen::AlignedBox3f bounds;
    Eigen::AlignedBox3f around;  // the same box's extent along the camera's axes, which is quicker to test
  };
  std::vector<Box> boxes_;
  Eigen::AlignedBox3f whole_;
};

}  // namespace rigfit
