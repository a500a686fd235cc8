#include "core/simulate/session/part.h"

namespace rigfit {

Shape::Shape(Mesh closed) : mesh(std::move(closed)), normals(mesh.vertices.size(), Eigen::Vector3f::Zero()) {
  for (const auto& corners : mesh.triangles) {
    const Eigen::Vector3f& first = mesh.vertices[corners[0]];
    const Eigen::Vector3f area = (mesh.vertices[corners[1]] - first).cross(mesh.vertices[corners[2]] - first);
    for (const std::uint32_t corner : corners) normals[corner] += area.normalized();
  }
  for (Eigen::Vector3f& normal : normals) normal.normalize();
}

std::vector<PlacedMesh> meshes_of(const Parts& parts) {
  std::vector<PlacedMesh> meshes;
  for (const Part& part : parts) meshes.push_back({&part.shape->mesh, part.base_from_part, true});
  return meshes;
}

Mesh merged_mesh(const Parts& parts) {
  Mesh mesh;
  for (const Part& part : parts) mesh.add(part.shape->mesh, part.base_from_part);
  return mesh;
}

}  // namespace rigfit
