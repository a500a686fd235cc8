#pragma once

#include <span>
#include <vector>

#include "core/terms/depth/rig_state.h"

namespace rigfit::surface {

// A thin sample of the robot at each of one camera's views, in the base frame. The tool is sampled densely, since
// many cameras see nothing else. Links that stand still are sampled thinly: they fit a still object in every view.
// A wrist camera gets all of the tool's surfels instead, and nothing else.
std::vector<std::vector<Surfel>> sample_robot(const Problem& problem, std::span<const int> views, const RigState& state,
                                              bool with_tool = true);

std::vector<Surfel> moved(std::vector<Surfel> surfels, const Pose& pose);

}  // namespace rigfit::surface
