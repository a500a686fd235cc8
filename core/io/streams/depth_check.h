#pragma once

#include <optional>
#include <string>

#include "core/depth/session.h"

namespace rigfit {

// Bounds, in metres, that a kind of camera keeps in every true frame. They are wide: errors of scale under about three
// show only against the robot's size.
struct DepthBounds {
  // Too near is both the nearest tenth of the view within `near_tenth` and half of it within `near_half`.
  double near_tenth = 0;
  double near_half = 0;
  // Too far is both all but 3% of the view beyond `far_nearly_all` and half of it beyond `far_half`.
  double far_nearly_all = 0;
  double far_half = 0;
};

DepthBounds droid_bounds(Mount mount);
DepthBounds any_rig_bounds(Mount mount);

struct DepthFault {
  std::string cause;   // continues a sentence that starts with the file
  std::string remedy;  // empty where it is to mend the unit
};

// Why a frame cannot be depth in its unit: it is too near, too far, wrapped around at 16 bits, or disparity.
std::optional<DepthFault> find_depth_fault(const DepthImage& image, const DepthBounds& bounds);

}  // namespace rigfit
