#pragma once

#include <string>
#include <vector>

#include "core/depth/settings.h"
#include "core/prepare/depth_map.h"

namespace rigfit::surface {

// One camera's depth at one frame.
struct View {
  int camera = 0;
  int frame = 0;
  double delay = 0;  // seconds from the frame's time to the camera's stamp
  DepthMap map;
  std::vector<Surfel> points;
};

// All that the solver knows of a session.
struct Problem {
  SurfaceSettings settings;
  Motion motion;
  std::vector<Camera> cameras;
  std::vector<View> views;
  std::vector<std::vector<int>> views_of;  // for each camera; the most useful first, and none for a dead one

  bool on_wrist(int camera) const { return cameras[camera].mount == Mount::ee; }
  const MountPriors& priors(int camera) const { return on_wrist(camera) ? settings.wrist : settings.fixed; }

  // Whether `start` is no further from `pose` than a stored pose of this camera usually is.
  bool is_near(int camera, const std::optional<Pose>& start, const Pose& pose) const;

  std::vector<int> views_in_time(int camera) const;

  // The view of `camera` that is nearest in time to `view`.
  int nearest_view(int camera, const View& view) const;

  RobotPosture posture(const View& view, double time_offset) const;
  Pose base_from_mount(const View& view, const RobotPosture& posture) const;
};

// Chooses frames, reads them and reduces them. Throws InputError if no camera has any depth.
Problem prepare_problem(const Session& session, const SurfaceSettings& settings);

}  // namespace rigfit::surface
