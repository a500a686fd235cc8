#pragma once

#include <vector>

#include "core/geometry/mesh.h"
#include "core/geometry/surfel.h"
#include "core/robot/kinematic_tree.h"

namespace rigfit {

// In the link's own frame; empty for a link with no geometry.
struct LinkSurface {
  Mesh mesh;
  Mesh drawn;                   // `mesh` with few triangles, for outlines; empty where that was not worth making
  std::vector<Surfel> surfels;  // spread evenly over what can be seen from outside
  double area = 0;              // of that
  Eigen::AlignedBox3f bounds;

  // An even choice of the surfels, `density` to the square metre at most. Each `phase` from 0 to 1 gives another.
  std::vector<Surfel> thinned(double density, double phase = 0.5) const;
};

struct RobotModel {
  KinematicTree tree;
  std::vector<LinkSurface> surfaces;  // one for each link

  double area() const;
};

// Samples each link's mesh. Small links, whose shapes are finer, get a higher density.
std::vector<LinkSurface> sample_surfaces(std::vector<Mesh> meshes);

}  // namespace rigfit
