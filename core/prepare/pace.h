#pragma once

#include "core/robot/motion.h"

namespace rigfit {

constexpr double kUsualSpeed = 0.25;  // metres a second, of an arm's tip

// Frames with no clock should be still poses. If instead they follow one another along a path, the arm may have been
// moving, and depth that lags would misplace it. This is then the motion with the times that kUsualSpeed gives it.
std::optional<Motion> paced_along_path(const Motion& motion);

}  // namespace rigfit
