#pragma once

// The flat form of an indexed cloud, which the CPU and the CUDA kernels both search.
namespace rigfit {

// Points to a leaf, and leaves to a tile.
constexpr int kFanOut = 16;
constexpr int kTilePoints = kFanOut * kFanOut;

struct alignas(64) Leaf {
  float x[kFanOut], y[kFanOut], z[kFanOut];
};

// Sixteen bounding boxes, side by side. An unused one runs from +infinity to -infinity, so that nothing is near it.
struct alignas(64) Boxes {
  Leaf low, high;
};

// The top three rows of a rigid transform.
struct PoseRows {
  float m[3][4];
};

}  // namespace rigfit
