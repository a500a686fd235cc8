#pragma once

#include <Eigen/Core>
#include <cmath>

namespace rigfit {

// A point on a surface, with the unit normal that points out of it.
struct Surfel {
  Eigen::Vector3f point;
  Eigen::Vector3f normal;
};

// Sorts unit vectors into cells about 30 degrees wide.
constexpr int kDirectionBins = 125;
inline int direction_bin(const Eigen::Vector3f& direction) {
  const auto step = [](float component) { return int(2 * component + 2.5F); };
  return 25 * step(direction.x()) + 5 * step(direction.y()) + step(direction.z());
}

}  // namespace rigfit
