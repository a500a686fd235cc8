#pragma once

#include <cstddef>

#include "core/base/lanes.h"

// What the per-pixel work on pictures takes and gives, as flat data that means the same on the CPU and on a GPU.
namespace rigfit::pictures {

constexpr int kMostLanes = 16;

// Brightness as the root of luma, which evens out noise and contrast between a black gripper and a white arm.
// kMargin pixels all round it may be read and written.
struct Plane {
  static constexpr int kMargin = 48;

  float* origin = nullptr;
  int width = 0;
  int height = 0;

  RIGFIT_POINT int stride() const { return width + 2 * kMargin; }
  RIGFIT_POINT float* at(int x, int y) const { return origin + std::ptrdiff_t(y) * stride() + x; }
};

struct Halving {
  Plane from, to;
};

// How well a window around each pixel can be followed, where it differs from the frame before.
struct CornerRating {
  Plane now, before;
  Plane products[4];  // scratch
  Plane rating;
};

// A point on its way through a video, in the pixels of the finest plane.
struct Feature {
  float x = 0, y = 0;
  float step_x = 0, step_y = 0;  // its last step, which is the guess for the next
  bool lost = false;
};

// Finds features again in the next frame: everywhere nearby in the coarsest plane, then exactly in each finer one.
struct Following {
  static constexpr int kMostLevels = 4;
  static constexpr int kMostRadius = 6;

  Plane from[kMostLevels], to[kMostLevels];
  int levels = 0;
  int radius = 0;                 // of the window
  float window[kMostLanes] = {};  // weights across it, and then zeros
  Feature* features = nullptr;
};

// A pixel of a picture is one float, 65536 luma + 256 blue + red, so that one gather fetches it and its order is that
// of its luma.
constexpr float kLumaStep = 65536;
constexpr float kBlueStep = 256;
constexpr float kNoPixel = -1;

// Each pixel's median over the pictures in which it is not covered, or kNoPixel where there are too few.
struct MedianTaking {
  static constexpr int kMostPictures = 64;

  const float* pictures[kMostPictures] = {};
  const unsigned char* covered[kMostPictures] = {};
  int count = 0;
  int pixels = 0;  // the arrays are padded to a multiple of kMostLanes
  float* median = nullptr;
};

// For each edge of a mesh, how many more of its two triangles an eye sees on one side of it than on the other.
struct FoldFinding {
  static constexpr int kBlockFloats = 8 * kMostLanes;

  const float* planes = nullptr;  // blocks of kMostLanes edges: both triangles' normals and offsets
  int edges = 0;
  float eye[3] = {};
  float* folds = nullptr;
};

void run(const Halving& job);
void run(const CornerRating& job);
void run(const Following& job, int features);
void run(const MedianTaking& job);
void run(const FoldFinding& job);

}  // namespace rigfit::pictures
