#pragma once

#include <vector>

#include "core/search/depth/search_types.h"

namespace rigfit::surface {

// Finds each camera by itself: fixed ones that clearly see the robot, then wrist cameras against those, and then the
// other fixed ones against the robot and all that has been found. There is a request and a summary for each camera.
std::vector<SearchSummary> find_cameras(const Workspace& workspace, const std::vector<SearchRequest>& requests,
                                        const SearchOptions& options = {});

}  // namespace rigfit::surface
