#pragma once

#include "core/base/lanes.h"

// The flat form of an indexed cloud, which the CPU and the CUDA kernels both search.
namespace rigfit {

// Points to a leaf, and leaves to a tile.
constexpr int kFanOut = 16;

struct Point {
  float x, y, z;
};
RIGFIT_POINT Point operator+(const Point& a, const Point& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
RIGFIT_POINT Point operator-(const Point& a, const Point& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
RIGFIT_POINT Point operator*(const Point& a, float b) { return {a.x * b, a.y * b, a.z * b}; }
RIGFIT_POINT float dot(const Point& a, const Point& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
RIGFIT_POINT Point cross(const Point& a, const Point& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// The top three rows of a rigid transform.
struct PoseRows {
  float m[3][4];

  RIGFIT_POINT Point row(int i) const { return {m[i][0], m[i][1], m[i][2]}; }
  RIGFIT_POINT Point operator*(const Point& p) const {
    return {dot(row(0), p) + m[0][3], dot(row(1), p) + m[1][3], dot(row(2), p) + m[2][3]};
  }
  RIGFIT_POINT Point unrotate(const Point& p) const { return row(0) * p.x + row(1) * p.y + row(2) * p.z; }
};

struct alignas(64) Leaf {
  float x[kFanOut], y[kFanOut], z[kFanOut];

  RIGFIT_POINT Point at(int slot) const { return {x[slot], y[slot], z[slot]}; }
  RIGFIT_POINT void set(int slot, const Point& point) {
    x[slot] = point.x;
    y[slot] = point.y;
    z[slot] = point.z;
  }
};

RIGFIT_POINT Point point_at(const Leaf* leaves, unsigned index) {
  return leaves[index / kFanOut].at(int(index % kFanOut));
}

// Sixteen bounding boxes, side by side. An unused one runs from +infinity to -infinity, so that nothing is near it.
struct Boxes {
  Leaf low, high;
};

// Makes box number `box` enclose sixteen low and sixteen high corners. A leaf's points are both.
RIGFIT_POINT void enclose(const Leaf& lows, const Leaf& highs, Boxes* boxes, int box) {
  Point low = lows.at(0);
  Point high = highs.at(0);
  for (int slot = 1; slot < kFanOut; ++slot) {
    const Point a = lows.at(slot);
    const Point b = highs.at(slot);
    low = {a.x < low.x ? a.x : low.x, a.y < low.y ? a.y : low.y, a.z < low.z ? a.z : low.z};
    high = {b.x > high.x ? b.x : high.x, b.y > high.y ? b.y : high.y, b.z > high.z ? b.z : high.z};
  }
  boxes[box / kFanOut].low.set(box % kFanOut, low);
  boxes[box / kFanOut].high.set(box % kFanOut, high);
}

RIGFIT_POINT int groups_of_sixteen(int items) { return (items + kFanOut - 1) / kFanOut; }

// A bit for each of the sixteen items of a group that exists. A NaN seems near every box, an unused one too.
RIGFIT_POINT unsigned used_slots(int items, int group) {
  const int left = items - group * kFanOut;
  return (1U << (left < kFanOut ? left : kFanOut)) - 1;
}

// A cloud in the host's memory or a GPU's.
struct CloudSpan {
  int size = 0;
  const Leaf* leaves = nullptr;       // the last is filled up with copies of the last point
  const Boxes* leaf_boxes = nullptr;  // one record for each tile
  const Boxes* tile_boxes = nullptr;  // one record for each block of sixteen tiles

  RIGFIT_POINT int leaf_count() const { return groups_of_sixteen(size); }
  RIGFIT_POINT int tile_count() const { return groups_of_sixteen(leaf_count()); }
  RIGFIT_POINT int block_count() const { return groups_of_sixteen(tile_count()); }
};

}  // namespace rigfit
