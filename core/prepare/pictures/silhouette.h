#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/geometry/pinhole.h"
#include "core/robot/robot_model.h"

namespace rigfit::pictures {

// A link's mesh with its edges listed, each between two triangles or on one.
struct EdgeMesh {
  explicit EdgeMesh(const Mesh& from);

  const Mesh& mesh;
  Eigen::AlignedBox3f bounds;
  std::vector<std::array<std::uint32_t, 2>> ends;
  std::vector<float> planes;  // see FoldFinding
};

// One for each link. They refer to the robot's meshes.
std::vector<EdgeMesh> edge_meshes(const RobotModel& robot);

// A point of the robot's outer outline, in the camera's frame, with the normal that points away from the robot.
struct OutlinePoint {
  Surfel surfel;
  int link = 0;
};

struct Silhouette {
  std::vector<std::uint8_t> covered;  // row by row, and padded to whole lanes; not 0 on the robot
  std::vector<OutlinePoint> outline;
};

struct Canvas {
  Pinhole lens;
  int width = 0;
  int height = 0;
  int spacing = 1;  // pixels between the outline's points
};

// Draws the links that have a pose. The outline is exact, not rounded to pixels, whatever the meshes' winding or holes.
Silhouette draw_silhouette(std::span<const EdgeMesh> links, std::span<const std::optional<Pose>> camera_from_link,
                           const Canvas& canvas);

// Makes what is covered `radius` pixels wider all round.
void widen(std::vector<std::uint8_t>& covered, int width, int height, int radius);

}  // namespace rigfit::pictures
