#pragma once

#include <optional>

#include "core/markers/detection.h"
#include "core/markers/picture.h"

namespace rigfit::markers {

struct RefinedQuad {
  Quad corners;
  double steepness = 0;  // the edges' largest step between two pixels, in grey levels
};

// Fits a line to each of a marker's four outer edges and intersects them. `cells` counts the border too. Gives nothing
// if an edge is missing or leaves the picture.
std::optional<RefinedQuad> refine_edges(const Picture& picture, const Quad& rough, int cells, bool inverted);

}  // namespace rigfit::markers
