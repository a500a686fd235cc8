#include "core/robot/robot_model.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/geometry/ray_caster.h"

namespace rigfit {
namespace {

using Eigen::Vector3f;

constexpr double kSurfelsPerRobot = 12000;
constexpr double kDrawsPerSurfel = 3;  // leaves room for the inner faces that CAD models are full of
constexpr double kInset = 0.01;        // from a triangle's sides, where a ray's start could poke through the next face
constexpr float kRayOffset = 5e-6F;

Vector3f area_vector(const Mesh& mesh, const std::array<std::uint32_t, 3>& triangle) {
  const Vector3f& corner = mesh.vertices[triangle[0]];
  return (mesh.vertices[triangle[1]] - corner).cross(mesh.vertices[triangle[2]] - corner) / 2;
}

double area_of(const Mesh& mesh) {
  double area = 0;
  for (const auto& triangle : mesh.triangles) area += area_vector(mesh, triangle).norm();
  return area;
}

// Rays, not the order of the corners, decide which side is outside: exported meshes often get that order wrong.
std::vector<Surfel> outer_surfels(const Mesh& mesh, double area_per_surfel) {
  const RayCaster caster(std::span(&mesh, 1));
  const auto escapes = [&](const Vector3f& from, const Vector3f& way) {
    return !caster.is_blocked(from + kRayOffset * way, way);
  };
  Random random(mesh.triangles.size());
  std::vector<Surfel> surfels;
  double owed = 0.5;
  for (const auto& triangle : mesh.triangles) {
    const Vector3f area = area_vector(mesh, triangle);
    const Vector3f normal = area.normalized();
    owed += area.norm() / area_per_surfel;
    const auto draws = int(owed);
    owed -= draws;
    for (int draw = 0; draw < draws; ++draw) {
      const auto along = float(std::sqrt(random.uniform(kInset * kInset, 1 - kInset)));
      const auto across = float(random.uniform(kInset, 1 - kInset));
      const Vector3f point = (1 - along) * mesh.vertices[triangle[0]] +
                             along * ((1 - across) * mesh.vertices[triangle[1]] + across * mesh.vertices[triangle[2]]);
      if (escapes(point, normal)) surfels.push_back({point, normal});
      if (escapes(point, -normal)) surfels.push_back({point, -normal});
    }
  }
  return surfels;
}

// Surfels that face one way end up side by side, so that a whole SIMD vector or warp of hidden ones is skipped at once,
// and so that an even choice along the list is even over the directions too.
void sort_by_direction(std::vector<Surfel>& surfels) {
  std::ranges::stable_sort(
      surfels, {}, [](const Surfel& surfel) { return std::pair(direction_bin(surfel.normal), surfel.point.sum()); });
}

}  // namespace

std::vector<Surfel> LinkSurface::thinned(double density, double phase) const {
  if (surfels.empty()) return {};
  const double stride = std::max(double(surfels.size()) / (density * area), 1.0);
  std::vector<Surfel> chosen;
  for (std::size_t i = 0; (double(i) + phase) * stride < double(surfels.size()); ++i) {
    chosen.push_back(surfels[std::size_t((double(i) + phase) * stride)]);
  }
  return chosen;
}

double RobotModel::area() const {
  double sum = 0;
  for (const LinkSurface& surface : surfaces) sum += surface.area;
  return sum;
}

std::vector<LinkSurface> sample_surfaces(std::vector<Mesh> meshes) {
  double total_size = 0;
  for (const Mesh& mesh : meshes) total_size += std::sqrt(area_of(mesh));
  std::vector<LinkSurface> surfaces(meshes.size());
  parallel_for(meshes.size(), [&](std::size_t link) {
    LinkSurface& surface = surfaces[link];
    surface.mesh = std::move(meshes[link]);
    const double area = area_of(surface.mesh);
    if (area == 0) return;
    const double count = kSurfelsPerRobot * std::sqrt(area) / total_size;
    surface.surfels = outer_surfels(surface.mesh, area / (count * kDrawsPerSurfel));
    surface.area = area * double(surface.surfels.size()) / (count * kDrawsPerSurfel);
    sort_by_direction(surface.surfels);
    surface.surfels = surface.thinned(count / surface.area);
    for (const Vector3f& vertex : surface.mesh.vertices) surface.bounds.extend(vertex);
  });
  return surfaces;
}

}  // namespace rigfit
