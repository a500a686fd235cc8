#include "core/geometry/mesh.h"

#include <cmath>

namespace rigfit {
namespace {

constexpr std::uint32_t kRoundSides = 48;

// Sweeps a profile of (radius, height) points, bottom first, about z.
Mesh revolve(const std::vector<Eigen::Vector2d>& profile, std::uint32_t sides, const Vector3& scale) {
  Mesh mesh;
  for (const Eigen::Vector2d& point : profile) {
    for (std::uint32_t side = 0; side < sides; ++side) {
      const double angle = radians(360) * (side + 0.5) / sides;
      const Vector3 vertex(point.x() * std::cos(angle), point.x() * std::sin(angle), point.y());
      mesh.vertices.emplace_back(vertex.cwiseProduct(scale).cast<float>());
    }
  }
  for (std::uint32_t ring = 0; ring + 1 < profile.size(); ++ring) {
    for (std::uint32_t side = 0; side < sides; ++side) {
      const std::uint32_t here = ring * sides + side;
      const std::uint32_t next = ring * sides + (side + 1) % sides;
      if (profile[ring].x() > 0) mesh.triangles.push_back({here, next, next + sides});
      if (profile[ring + 1].x() > 0) mesh.triangles.push_back({here, next + sides, here + sides});
    }
  }
  return mesh;
}

Mesh prism(std::uint32_t sides, const Vector3& scale) {
  return revolve({{0, -0.5}, {1, -0.5}, {1, 0.5}, {0, 0.5}}, sides, scale);
}

}  // namespace

void Mesh::add(const Mesh& part, const Pose& mesh_from_part) {
  const auto first = std::uint32_t(vertices.size());
  const Eigen::Isometry3f transform = mesh_from_part.cast<float>();
  for (const Eigen::Vector3f& vertex : part.vertices) vertices.emplace_back(transform * vertex);
  for (const auto& [a, b, c] : part.triangles) triangles.push_back({first + a, first + b, first + c});
}

Mesh box_mesh(const Vector3& size) {
  return prism(4, {size.x() / std::numbers::sqrt2, size.y() / std::numbers::sqrt2, size.z()});
}

Mesh cylinder_mesh(double radius, double length) { return prism(kRoundSides, {radius, radius, length}); }

Mesh ellipsoid_mesh(const Vector3& radii) {
  std::vector<Eigen::Vector2d> profile{{0, -1}};
  for (std::uint32_t ring = 1; ring < kRoundSides / 2; ++ring) {
    const double angle = radians(360) * ring / kRoundSides;
    profile.emplace_back(std::sin(angle), -std::cos(angle));
  }
  profile.emplace_back(0, 1);
  return revolve(profile, kRoundSides, radii);
}

}  // namespace rigfit
