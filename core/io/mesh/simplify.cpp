#include "core/io/mesh/simplify.h"

#include <meshoptimizer.h>

namespace rigfit {
namespace {

// Mesh files repeat a vertex for each of its triangles, and the simplifier can only collapse shared ones.
Mesh welded(const Mesh& mesh) {
  const std::uint32_t* corners = mesh.triangles.front().data();
  const std::size_t count = 3 * mesh.triangles.size();
  std::vector<unsigned> remap(mesh.vertices.size());
  Mesh result = mesh;
  result.vertices.resize(meshopt_generateVertexRemap(remap.data(), corners, count, mesh.vertices.data(),
                                                     mesh.vertices.size(), sizeof(Eigen::Vector3f)));
  meshopt_remapVertexBuffer(result.vertices.data(), mesh.vertices.data(), mesh.vertices.size(), sizeof(Eigen::Vector3f),
                            remap.data());
  meshopt_remapIndexBuffer(result.triangles.front().data(), corners, count, remap.data());
  return result;
}

}  // namespace

Mesh simplified(const Mesh& detailed, float tolerance) {
  if (detailed.triangles.empty()) return {};
  Mesh mesh = welded(detailed);
  std::uint32_t* corners = mesh.triangles.front().data();
  const std::size_t kept =
      meshopt_simplify(corners, corners, 3 * mesh.triangles.size(), mesh.vertices.front().data(), mesh.vertices.size(),
                       sizeof(Eigen::Vector3f), 0, tolerance, meshopt_SimplifyErrorAbsolute, nullptr);
  mesh.triangles.resize(kept / 3);
  return mesh.triangles.empty() ? Mesh() : welded(mesh);
}

Mesh coarsened(Mesh mesh, std::size_t most_triangles) {
  if (mesh.triangles.size() > most_triangles) {
    std::uint32_t* corners = mesh.triangles.front().data();
    const std::size_t kept =
        meshopt_simplifySloppy(corners, corners, 3 * mesh.triangles.size(), mesh.vertices.front().data(),
                               mesh.vertices.size(), sizeof(Eigen::Vector3f), 3 * most_triangles, 1, nullptr);
    mesh.triangles.resize(kept / 3);
  }
  return mesh.triangles.empty() ? Mesh() : welded(mesh);
}

}  // namespace rigfit
