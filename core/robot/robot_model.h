#pragma once

#include <vector>

#include "core/geometry/mesh.h"
#include "core/geometry/surfel.h"
#include "core/robot/kinematic_tree.h"

namespace rigfit {

// In the link's own frame; empty for a link with no geometry.
struct LinkSurface {
  Mesh mesh;
  std::vector<Surfel> surfels;  // spread evenly over what can be seen from outside
  Eigen::AlignedBox3f bounds;
};

struct RobotModel {
  KinematicTree tree;
  std::vector<LinkSurface> surfaces;  // one for each link
};

// Samples each link's mesh, at one density for the whole robot.
std::vector<LinkSurface> sample_surfaces(std::vector<Mesh> meshes);

}  // namespace rigfit
