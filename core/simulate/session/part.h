#pragma once

#include <memory>

#include "core/geometry/raster.h"

namespace rigfit {

struct Shape {
  explicit Shape(Mesh closed);

  Mesh mesh;                             // wound anticlockwise, seen from outside
  std::vector<Eigen::Vector3f> normals;  // at its vertices
};

enum class Material { arm, tool, furniture, object };

// A rigid thing in a simulated room.
struct Part {
  std::shared_ptr<const Shape> shape;
  Pose base_from_part = Pose::Identity();
  Material material = Material::object;
  int variety = 0;  // chooses its colour and pattern
};
using Parts = std::vector<Part>;

Mesh merged_mesh(const Parts& parts);
std::vector<PlacedMesh> meshes_of(const Parts& parts);

}  // namespace rigfit
