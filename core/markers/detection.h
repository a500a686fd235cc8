#pragma once

#include <array>
#include <vector>

#include "core/geometry/lens.h"

namespace rigfit::markers {

// Clockwise on the screen. A marker's starts at its own top left.
using Quad = std::array<Vector2, 4>;

inline double cross(const Vector2& a, const Vector2& b) { return a.x() * b.y() - a.y() * b.x(); }
inline double area_of(const Quad& quad) { return cross(quad[2] - quad[0], quad[3] - quad[1]) / 2; }

// Side i runs from corner i to the next.
inline Vector2 side_of(const Quad& quad, int side) { return quad[(side + 1) % 4] - quad[side]; }
inline Vector2 outward_from(const Vector2& side) { return Vector2(side.y(), -side.x()).normalized(); }
inline double width_across(const Quad& quad, int side) { return area_of(quad) / side_of(quad, side).norm(); }

inline bool is_convex(const Quad& quad) {
  for (int i = 0; i < 4; ++i) {
    if (!(cross(side_of(quad, i), side_of(quad, (i + 1) % 4)) > 0)) return false;
  }
  return true;
}

inline bool contains(const Quad& quad, const Vector2& point) {
  for (int side = 0; side < 4; ++side) {
    if (cross(side_of(quad, side), point - quad[side]) < 0) return false;
  }
  return true;
}

// Where the diagonals cross: the image of the square's centre, which the mean of the corners is not.
inline Vector2 centre_of(const Quad& quad) {
  return quad[0] + (quad[2] - quad[0]) * cross(quad[1] - quad[0], quad[3] - quad[1]) / (2 * area_of(quad));
}

struct Detection {
  int id = 0;
  Quad corners;
  bool inverted = false;  // printed white on black
  double contrast = 0;    // grey levels between the two colours
  double sharpness = 0;   // the share of that step that an edge makes within one pixel
};

// Stage 1's result for one photo.
struct Detections {
  int width = 0;
  int height = 0;
  std::vector<Detection> markers;
  bool mirrored = false;  // the markers read only in a mirror, so none is listed
};

}  // namespace rigfit::markers
