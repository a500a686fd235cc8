#pragma once

#include <limits>
#include <vector>

#include "core/depth/result.h"
#include "core/depth/settings.h"
#include "core/prepare/depth_map.h"

namespace rigfit::surface {

// From one frame to another, both included. The default is all frames.
struct FrameRange {
  int first = 0;
  int last = std::numeric_limits<int>::max();

  bool contains(int frame) const { return first <= frame && frame <= last; }
  bool empty() const { return last < first; }
  bool operator==(const FrameRange&) const = default;
};
constexpr FrameRange kNoFrames{0, -1};

// One camera's depth at one frame.
struct View {
  int camera = 0;
  int frame = 0;
  double delay = 0;  // seconds from the frame's time to the camera's stamp
  DepthMap map;
  std::vector<Surfel> points;
  CameraLens lens;  // of the image that the map came from
};

// All that the solver knows of a session.
struct Problem {
  SurfaceSettings settings;
  Motion motion;
  std::vector<Camera> cameras;
  std::vector<View> views;
  std::vector<std::vector<int>> views_of;  // for each camera; the most useful first, and none without depth
  std::vector<bool> depth_from_pairs;      // for each camera; such depth is in proportion to the focal length
  bool clock_is_guessed = false;           // the motion's times are paced_along_path's

  bool on_wrist(int camera) const { return cameras[camera].mount == Mount::ee; }
  const MountPriors& priors(int camera) const { return on_wrist(camera) ? settings.wrist : settings.fixed; }

  // Whether `start` is no further from `pose` than a stored pose of this camera usually is.
  bool is_near(int camera, const std::optional<Pose>& start, const Pose& pose) const;

  std::optional<CameraLens> depth_lens(int camera) const;

  RobotPosture posture(const View& view, double time_offset) const;
  Pose base_from_mount(const View& view, const RobotPosture& posture) const;
};

// For each camera, the frames that prepare_problem reads first. It turns to others only in place of blank ones.
std::vector<std::vector<int>> choose_depth_frames(const Session& session, const SurfaceSettings& settings);

View reduce_view(const Session& session, int camera, int frame, const DepthImage& image,
                 const SurfaceSettings& settings);

// Chooses frames, and reads and reduces those that are not among `ready`. Throws InputError if no camera has any depth
// or pictures.
Problem prepare_problem(const Session& session, const SurfaceSettings& settings, std::vector<View> ready = {});

}  // namespace rigfit::surface
