#pragma once

#include "core/base/random.h"
#include "core/robot/motion.h"

namespace rigfit {

// A floor, a wall, the robot's stand, and a table whose top is at `table_height` with some objects on it.
Mesh furnish_room(Random& random, double table_height, int objects);

// The DROID arm visiting a few places above the table with its hand down, or holding still over one.
Motion simulate_motion(Random& random, int rows, double table_height, bool still);

// The arm with what a real one carries and its model lacks: a camera's housing, a cable, and whatever it grasps.
Mesh dressed_robot(const Motion& motion, const RobotPosture& posture, const Pose& ee_from_wrist_camera, bool grasping);

}  // namespace rigfit
