#pragma once

#include "core/search/depth/search_context.h"

namespace rigfit::surface {

// `earlier`, and then each of a wrist camera's views against other cameras' and against its own next.
std::vector<Comparison> compare_with_scene(const SearchContext& context, std::vector<Comparison> earlier = {});

// Finds a wrist camera's mount from its own views and those of the cameras that have been found.
SearchSummary find_wrist(const SearchContext& context);

// The same, and against the gripper too. That is a second choice, since fingers are modelled roughly and often
// replaced.
SearchSummary find_wrist_on_gripper(const SearchContext& context);

}  // namespace rigfit::surface
