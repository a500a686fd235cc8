#pragma once

#include "core/robot/motion.h"

namespace rigfit {

// The soft shadow that a robot casts on the table and on what stands there.
class Shadow {
 public:
  Shadow(const RobotModel& robot, const RobotPosture& posture, double table_height);

  // The share of the light that is left at a point of the base frame.
  float light_at(const Eigen::Vector3f& point) const;

 private:
  Eigen::Array2f place_of(const Eigen::Vector3f& point) const;

  float table_height_;
  std::vector<float> light_;  // on a grid in the table's plane
};

}  // namespace rigfit
