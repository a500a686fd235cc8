#pragma once

#include <vector>

#include "core/geometry/mesh.h"

namespace rigfit {

// A corner of a drawing, rounded to `radius`.
struct Corner {
  double x = 0;
  double y = 0;
  double radius = 0;
};

// Runs anticlockwise.
using Profile = std::vector<Eigen::Vector2d>;

// Where a profile lies along z, and how far it is drawn in there.
struct Level {
  double z = 0;
  double inset = 0;
};

Profile profile_through(const std::vector<Corner>& corners);
// From the half with positive x, of a shape that is its own mirror image.
Profile symmetric_profile(std::vector<Corner> half);
// With the circle's area, so that its outline errs to neither side.
Profile circle_profile(const Eigen::Vector2d& centre, double radius, int sides);

// A closed solid through the levels, which rise.
Mesh extruded(const Profile& profile, const std::vector<Level>& levels);

}  // namespace rigfit
