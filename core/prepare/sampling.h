#pragma once

#include <span>
#include <vector>

#include "core/prepare/depth_map.h"

namespace rigfit::surface {

// About `count` of the surfels, in their order. Rare directions are favoured, because a table says no more for being
// sampled a thousand times, while the few upright faces on it are all that stops a camera from sliding.
std::vector<Surfel> balanced_sample(const std::vector<Surfel>& surfels, int count);

// A balanced sample of a map's surfels nearer than `max_depth`.
std::vector<Surfel> sample_scene(const DepthMap& map, int count, double max_depth);

// Up to about `count` surfels that are not part of a large plane, spread evenly in space rather than in the picture.
// What has moved, going by `other_times` of the same fixed camera, is favoured.
std::vector<Surfel> sample_landmarks(const DepthMap& map, std::span<const DepthMap* const> other_times, int count,
                                     double max_depth);

}  // namespace rigfit::surface
