// A step of the build: samples a URDF's surface at full detail, simplifies its meshes, and writes a baked robot.
#include <meshoptimizer.h>

#include <cstdio>

#include "core/io/depth/baked_robot.h"
#include "core/io/urdf/urdf.h"

namespace rigfit {
namespace {

constexpr float kMeshTolerance = 0.0002F;  // metres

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

Mesh simplified(const Mesh& detailed) {
  Mesh mesh = welded(detailed);
  std::uint32_t* corners = mesh.triangles.front().data();
  const std::size_t kept =
      meshopt_simplify(corners, corners, 3 * mesh.triangles.size(), mesh.vertices.front().data(), mesh.vertices.size(),
                       sizeof(Eigen::Vector3f), 0, kMeshTolerance, meshopt_SimplifyErrorAbsolute, nullptr);
  mesh.triangles.resize(kept / 3);
  return welded(mesh);
}

}  // namespace
}  // namespace rigfit

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw std::invalid_argument("usage: bake_robot URDF PACKAGE_ROOT OUT");
    rigfit::RobotModel robot = rigfit::read_urdf(argv[1], {argv[2]});
    for (rigfit::LinkSurface& surface : robot.surfaces) {
      if (!surface.mesh.triangles.empty()) surface.mesh = rigfit::simplified(surface.mesh);
    }
    rigfit::write_baked_robot(argv[3], robot);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
