#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/depth/calibrated_view.h"
#include "core/depth/result.h"
#include "core/depth/settings.h"
#include "core/io/image/bitmap.h"

namespace rigfit::report {

// Under the poses that the solver started from; and under the result's poses, lenses, delays and depth corrections.
enum Side { kBefore, kAfter };

template <class T>
using BothSides = std::array<T, 2>;

// One camera's depth in one frame, averaged down to cells.
struct ShownView {
  struct Placed {
    RobotPosture posture;                  // at the exposure
    std::optional<Pose> base_from_camera;  // none if the camera has no pose on this side
    std::vector<float> depth;              // of each cell, in metres; 0 on both sides for a cell that is not shown
  };

  int camera = 0;
  int frame = 0;
  int width = 0;
  int height = 0;
  Pinhole lens;
  BothSides<Placed> sides;
  bool is_beyond_bump = false;  // its camera was bumped, and the result's pose is for other frames
  int tint = 0;                 // its camera's number, or its place among the tinted frames

  // In the camera's frame.
  Vector3 point(int cell, double depth) const {
    const int y = cell / width;
    return depth * Vector3((cell % width - lens.cx) / lens.fx, (y - lens.cy) / lens.fy, 1);
  }
};

// One camera's picture in one frame, or for lack of those a picture of its depth.
struct ShownPicture {
  struct Placed {
    RobotPosture posture;
    std::optional<Pose> base_from_camera;
    Pinhole lens;  // for the bitmap
  };

  int camera = 0;
  int frame = 0;
  Bitmap bitmap;
  BothSides<Placed> sides;
  bool is_beyond_bump = false;
  bool is_depth = false;
};

// All that a session's report shows.
struct Comparison {
  std::string uuid;
  Motion motion;
  std::vector<CameraResult> cameras;
  std::vector<ShownView> views;        // none without depth
  std::vector<ShownPicture> pictures;  // each camera's are in the order of their frames
  // Clouds are coloured by camera. If the only depth is a wrist camera's, which has nothing but its own other frames to
  // agree with, they are coloured by these frames.
  std::vector<int> tinted_frames;
  int main_frame = 0;  // the first of those that the most cameras have, not counting views beyond a bump
  double max_depth = 0;
  BothSides<std::vector<std::vector<float>>> residuals;  // metres, by camera

  bool has_depth(int camera) const;
};

// Reads a bounded number of frames. `calibration` must have every camera of the session.
Comparison compare(Session session, const Calibration& calibration, SurfaceSettings settings);

}  // namespace rigfit::report
