// A step of the build: samples a URDF's surface at full detail, simplifies its meshes, and writes a baked robot.
#include <cstdio>

#include "core/io/baked_robot.h"
#include "core/io/mesh/simplify.h"
#include "core/io/urdf/urdf.h"

constexpr float kMeshTolerance = 0.0002F;    // metres
constexpr std::size_t kFewTriangles = 1000;  // as the gripper's links have, which the wrist camera sees from close by

int main(int argc, char** argv) {
  try {
    if (argc < 4) throw std::invalid_argument("usage: bake_robot URDF OUT PACKAGE_ROOT...");
    rigfit::InputLog files;
    rigfit::RobotModel robot = rigfit::read_urdf(argv[1], files, {argv + 3, argv + argc});
    rigfit::add_drawn_meshes(robot);
    for (rigfit::LinkSurface& surface : robot.surfaces) {
      if (surface.mesh.triangles.size() > kFewTriangles)
        surface.mesh = rigfit::simplified(surface.mesh, kMeshTolerance);
    }
    rigfit::write_baked_robot(argv[2], robot);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
