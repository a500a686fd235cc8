#pragma once

#include "core/geometry/pose.h"

// config/settings.jsonc holds the defaults and says what each setting means. Here all are in metres, radians and
// seconds.
namespace rigfit {

// One standard deviation of each thing that is not known about a camera.
struct MountPriors {
  PoseGap start;
  double depth_scale = 0;
  double depth_offset = 0;
  double disparity_bias = 0;
  double disparity_warp = 0;
};

struct SurfaceSettings {
  int frames = 0;
  int cells_per_view = 0;
  int points_per_view = 0;
  double max_depth = 0;
  double robot_margin = 0;
  double tool_margin = 0;
  int max_iterations = 0;
  double independent_share = 0;
  MountPriors fixed;
  MountPriors wrist;
  PoseGap link_error;
  PoseGap tool_error;
  double shell_error = 0;
  double joint_error = 0;
  double time_offset = 0;
  double camera_time_offset = 0;
  double focal_error = 0;
  int picture_frames = 0;
  double promise_sigmas = 0;
  double max_conflict = 0;
};

struct ChamferSampling {
  int frames = 0;
  int stride = 0;
  double max_depth = 0;
  double keep = 0;
};

struct ChamferSettings {
  ChamferSampling sampling;
  int points_per_view = 0;
  int steps = 0;
  double learning_rate = 0;
  double huber = 0;
  bool soft_trimming = false;
  bool frames_by_pose_variety = false;
  bool prior_near_start = false;
  bool mask_gripper = false;
  bool correct_wrist_depth = false;
  double prior_weight = 0;
};

struct Settings {
  SurfaceSettings surface;
  ChamferSettings chamfer;
  ChamferSampling measure;
};

}  // namespace rigfit
