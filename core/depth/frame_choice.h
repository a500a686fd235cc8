#pragma once

#include <vector>

#include "core/robot/motion.h"

namespace rigfit {

// Up to `count` of the candidate frames, most useful first: each is the one whose posture differs most from those
// before it. Where the robot stands still, they are spread over time instead.
std::vector<int> frames_by_pose_variety(const Motion& motion, const std::vector<int>& candidates, int count);

}  // namespace rigfit
