#pragma once

#include "core/geometry/pinhole.h"
#include "core/simulate/session/part.h"

namespace rigfit {

struct Eye {
  Pose base_from_eye;
  Pinhole lens;
  int width = 0;
  int height = 0;

  // As long as reaches a depth of 1.
  Eigen::Vector3f ray(float x, float y) const {
    return {(x - float(lens.cx)) / float(lens.fx), (y - float(lens.cy)) / float(lens.fy), 1};
  }
};

// A pixel is sampled at four places around its centre, no two of which share a row or a column.
inline Eigen::Array4f samples_across() { return {-0.125F, 0.375F, 0.125F, -0.375F}; }
inline Eigen::Array4f samples_down() { return {-0.375F, -0.125F, 0.375F, 0.125F}; }

struct Facet {
  std::uint32_t part : 8;  // from 1; 0 is none
  std::uint32_t triangle : 24;

  bool operator==(const Facet&) const = default;
};

// What each pixel's samples see, row by row.
struct Raster {
  std::vector<Eigen::Array4f> nearness;  // 1 / depth
  std::vector<std::array<Facet, 4>> facets;
};

// Draws the parts wherever they are nearer than `nearness`.
Raster rasterise(const Parts& parts, const Eye& eye, std::vector<Eigen::Array4f> nearness);

}  // namespace rigfit
