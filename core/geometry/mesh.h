#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/geometry/pose.h"

namespace rigfit {

struct Mesh {
  std::vector<Eigen::Vector3f> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;

  void add(const Mesh& part, const Pose& mesh_from_part = Pose::Identity());
};

// Closed shapes centred on the origin. A cylinder's axis is z.
Mesh box_mesh(const Vector3& size);
Mesh cylinder_mesh(double radius, double length);
Mesh ellipsoid_mesh(const Vector3& radii);

}  // namespace rigfit
