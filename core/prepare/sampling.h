#pragma once

#include <span>
#include <vector>

#include "core/prepare/depth_map.h"

namespace rigfit::surface {

// About `count` of the surfels, in their order. Rare directions are favoured, because a table says no more for being
// sampled a thousand times, while the few upright faces on it are all that stops a camera from sliding.
std::vector<Surfel> balanced_sample(const std::vector<Surfel>& surfels, int count);

// How far a wrist camera's depth is worth having. Its short baseline makes far depth mostly error, and in a large room
// that would crowd out the rest. So this is an arm's length or so, unless little else is that near.
double near_range(const DepthMap& map);

// Up to about `count` surfels of what stands before a fixed camera now, and does not at `other_times`.
std::vector<Surfel> sample_movers(const DepthMap& map, std::span<const DepthMap* const> other_times, int count,
                                  double max_depth);

// A balanced sample of a map's surfels nearer than `max_depth`.
std::vector<Surfel> sample_scene(const DepthMap& map, int count, double max_depth);

// Up to about `count` surfels that are not part of a large plane, spread evenly in space rather than in the picture.
// What has moved, going by `other_times` of the same fixed camera, is favoured.
std::vector<Surfel> sample_landmarks(const DepthMap& map, std::span<const DepthMap* const> other_times, int count,
                                     double max_depth);

}  // namespace rigfit::surface
