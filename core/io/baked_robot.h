#pragma once

#include <filesystem>
#include <memory>

#include "core/robot/robot_model.h"

namespace rigfit {

// A robot with its surface already sampled, so that it loads in under a millisecond. The build writes the file, and
// only the same build reads it.
void write_baked_robot(const std::filesystem::path& file, const RobotModel& robot);
RobotModel read_baked_robot(const std::filesystem::path& file);

// The Franka arm with the Robotiq 2F-85. Its variables are the seven joints and then the gripper, from 0 (open) to 1.
std::shared_ptr<const RobotModel> droid_robot();
constexpr const char* kDroidFlange = "link8";

}  // namespace rigfit
