#pragma once

#include <cstdint>

#include "core/report/session/comparison.h"

namespace rigfit::report {

using Colour = std::array<std::uint8_t, 3>;

// Of a camera or a tinted frame. The same in the clouds, the picture and the page.
Colour colour_of(int tint);

struct CloudPoint {
  Eigen::Vector3f position;  // in the base frame
  int tint = 0;
};
using Cloud = std::vector<CloudPoint>;

// The main frame, and a share of what the others see around the robot. Both sides hold the same pixels in the same
// order, of the cameras that have a pose there. Views beyond a bump are left out.
BothSides<Cloud> merged_clouds(const Comparison& comparison);

std::string ply_file(const Cloud& cloud, const Comparison& comparison);

}  // namespace rigfit::report
