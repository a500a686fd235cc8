#pragma once

#include "core/robot/motion.h"
#include "core/simulate/session/part.h"

// The DROID arm as parts, and what a real one carries that its model lacks.
namespace rigfit {

// With the wrist camera's housing, a cable along the forearm, and whatever it grasps.
Parts dressed_robot(const RobotPosture& posture, const Pose& ee_from_wrist_camera, bool grasping);

// The wrist camera's bracket, and the loop of cable that hangs between that camera and the forearm.
Parts camera_fittings(const RobotPosture& posture, const Pose& ee_from_wrist_camera);

}  // namespace rigfit
