#pragma once

#include "core/depth/grey_image.h"
#include "core/geometry/pinhole.h"
#include "core/geometry/pose.h"
#include "core/geometry/ray_caster.h"

namespace rigfit {

struct StereoShot {
  Pose world_from_left;
  Pinhole lens;
  int width = 0;  // of one eye
  int height = 0;
  double baseline = 0;
  double noise = 1;  // times the usual grain, difference in exposure and error of rectification
  std::uint32_t seed = 0;
};

// Both eyes side by side. The world is speckled all through: its first mesh clearly, and the others faintly.
GreyImage photograph_pair(const RayCaster& world, const StereoShot& shot);

// Through each pixel of a row, as long as reaches a depth of 1.
std::vector<Eigen::Vector3f> rays_of_row(const Pinhole& lens, const Eigen::Isometry3f& world_from_camera, int width,
                                         int y);

}  // namespace rigfit
