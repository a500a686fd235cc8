#pragma once

#include <limits>
#include <vector>

#include "core/geometry/cloud_layout.h"

namespace rigfit {

// For each point of a cloud, in its index's order and filled up to whole leaves.
struct Neighbours {
  std::vector<int> index;               // of the nearest target; the lowest, where several are as near
  std::vector<float> squared_distance;  // infinite, with any index, where no target is within reach
};

// Exact nearest neighbours. What `neighbours` holds from an earlier search of the same clouds bounds this one.
void find_neighbours(const CloudSpan& sources, const PoseRows& target_from_source, const CloudSpan& targets,
                     Neighbours& neighbours, float squared_reach = std::numeric_limits<float>::infinity());

}  // namespace rigfit
