#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/base/lanes.h"

// The matcher's memory, the same on the CPU and on a GPU. It works on two grids: pixels, and cells of 2 x 2 pixels.
// Disparities are counted in cells, and 0 stands for none.
namespace rigfit::stereo {

constexpr int kMargin = 4;  // zeros around every plane, so that no window needs a test for the border
constexpr int kDisparityStep = 32;
constexpr int kMaxDisparities = 256;
constexpr int kMaxCellsAcross = 640;
constexpr int kCensusBytes = 3;

struct Shape {
  int width = 0;  // in cells
  int height = 0;
  int disparities = 0;  // a multiple of kDisparityStep
  float grey_per_unit = 0;

  RIGFIT_POINT std::size_t cells() const { return std::size_t(width) * height; }
};

struct Plane {
  float* origin = nullptr;
  int stride = 0;

  static std::size_t floats(int width, int height) { return std::size_t(width + 2 * kMargin) * (height + 2 * kMargin); }

  // Takes its memory from `free`, which moves on.
  static Plane take(float*& free, int width, int height) {
    const int stride = width + 2 * kMargin;
    return {std::exchange(free, free + floats(width, height)) + kMargin * stride + kMargin, stride};
  }

  RIGFIT_POINT float* row(int y) const { return origin + y * stride; }
};

// For each cell, which of its 24 neighbours are darker than it.
struct Census {
  std::uint8_t* bytes[kCensusBytes] = {};  // each row by row, and readable from kMaxDisparities before its start
};

// A small tilted plane of disparity for each cell.
struct Field {
  Plane disparity, slope_x, slope_y;
};

// What a cell's pixels say about its disparity: weighted sums of products of the left picture's gradient (x, y) and
// the difference between the eyes (e). `power` is that of both eyes' detail.
struct Evidence {
  Plane disparity, xx, xy, yy, xe, ye, ee, power;
};

struct Planes {
  static constexpr int kCellPlanes = 20;

  static std::size_t picture_floats(const Shape& shape) { return 2 * Plane::floats(2 * shape.width, 2 * shape.height); }
  static std::size_t work_floats(const Shape& shape) {
    return picture_floats(shape) + kCellPlanes * Plane::floats(shape.width, shape.height);
  }
  static std::size_t census_bytes(const Shape& shape) { return kMaxDisparities + shape.cells() * 2 * kCensusBytes; }

  // `work` must hold zeros.
  Planes(const Shape& of, float* pictures, float* work, std::uint8_t* bytes) : shape(of) {
    const auto cell_plane = [&] { return Plane::take(work, shape.width, shape.height); };
    answer = cell_plane(), sure = cell_plane(), trimmed = cell_plane(), smoothed = cell_plane();
    for (int eye = 0; eye < 2; ++eye) {
      picture[eye] = Plane::take(pictures, 2 * shape.width, 2 * shape.height);
      detail[eye] = Plane::take(work, 2 * shape.width, 2 * shape.height);
      halved[eye] = cell_plane();
      fields[eye] = {cell_plane(), cell_plane(), cell_plane()};
      for (int byte = 0; byte < kCensusBytes; ++byte) {
        census[eye].bytes[byte] = bytes + kMaxDisparities + (eye * kCensusBytes + byte) * shape.cells();
      }
    }
    evidence = {cell_plane(), cell_plane(), cell_plane(), cell_plane(),
                cell_plane(), cell_plane(), cell_plane(), cell_plane()};
  }

  Shape shape;
  Plane picture[2];  // left and right, in whole units, so that every device takes the same census
  Plane detail[2];   // less their local means
  Plane halved[2];
  Census census[2];
  Field fields[2];  // each fit reads one and writes the other
  Evidence evidence;
  Plane sure, trimmed, smoothed;
  Plane answer;  // lies first in `work`
};

// Each takes the two pictures' planes, and returns the plane of the disparities that it is sure of.
std::vector<float> match_on_cpu(const Shape& shape, std::span<float> pictures);
std::vector<float> match_on_gpu(const Shape& shape, std::span<const float> pictures, int gpu);

}  // namespace rigfit::stereo
