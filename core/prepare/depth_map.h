#pragma once

#include <optional>
#include <vector>

#include "core/depth/session.h"
#include "core/geometry/surfel.h"

namespace rigfit::surface {

// A depth image averaged down to cells, with the surface's normal in each.
struct DepthMap {
  int width = 0;
  int height = 0;
  Pinhole lens;

  // Two words a cell, so that a match costs one cache line: the depth in metres or 0, and the normal as three signed
  // ten-bit numbers. The normal is zero at an edge, beside a hole and on a surface that is seen edge-on.
  std::vector<float> cells;

  float depth(int x, int y) const { return cells[2 * (y * width + x)]; }
  Eigen::Vector3f point(int x, int y) const;
  std::optional<Surfel> surfel(int x, int y) const;
};

// `valid_cells` is roughly the most cells with depth that the map may have.
DepthMap reduce_depth(const DepthImage& given, int valid_cells);

}  // namespace rigfit::surface
