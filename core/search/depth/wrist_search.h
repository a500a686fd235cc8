#pragma once

#include "core/search/depth/search_context.h"

namespace rigfit::surface {

// Finds a wrist camera's mount from its own views and those of the cameras that have been found.
SearchSummary find_wrist(const SearchContext& context);

// The same, and against the gripper too. That is a second choice, since fingers are modelled roughly and often
// replaced.
SearchSummary find_wrist_on_gripper(const SearchContext& context);

}  // namespace rigfit::surface
