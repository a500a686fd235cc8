#pragma once

#include <vector>

#include "core/geometry/pose.h"
#include "core/geometry/surfel.h"

namespace rigfit::surface {

// Rough poses of a camera that may be turned any way, by point pair features (Drost et al., 2010): two surfels'
// distance and angles are the same from everywhere. `seen` is in the camera's frame and `known` in the base frame.
// Each of `count` seen surfels gives the pose that most of its pairs vote for.
std::vector<Pose> poses_by_pairs(const std::vector<Surfel>& seen, const std::vector<Surfel>& known, std::size_t count);

}  // namespace rigfit::surface
