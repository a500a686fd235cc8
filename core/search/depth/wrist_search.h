#pragma once

#include "core/search/depth/search_board.h"

namespace rigfit::surface {

// Finds a wrist camera's mount from its own views and those of the cameras that have been found.
void find_wrist(SearchBoard& board, int camera, std::optional<Retry> retry = std::nullopt);

}  // namespace rigfit::surface
