#pragma once

#include <span>

#include "core/geometry/mesh.h"
#include "core/geometry/pinhole.h"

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

struct PlacedMesh {
  const Mesh* mesh = nullptr;
  Pose base_from_mesh;
  bool is_wound = false;  // anticlockwise from outside, so that its far side need not be drawn
};

struct Facet {
  std::uint32_t mesh : 8;  // from 1; 0 is none
  std::uint32_t triangle : 24;

  bool operator==(const Facet&) const = default;
};

// What each pixel's samples see, row by row.
struct Raster {
  std::vector<Eigen::Array4f> nearness;  // 1 / depth
  std::vector<std::array<Facet, 4>> facets;
};

// Draws the meshes wherever they are nearer than `nearness`.
Raster rasterise(std::span<const PlacedMesh> meshes, const Eye& eye, std::vector<Eigen::Array4f> nearness);

}  // namespace rigfit
