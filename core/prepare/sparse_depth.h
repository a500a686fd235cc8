#pragma once

#include <optional>

#include "core/depth/session.h"

namespace rigfit::surface {

// A sensor may measure only scattered pixels or rows. This is such an image with the short gaps within each surface
// filled in, and none for an image whose surfaces are whole already.
std::optional<DepthImage> filled_if_sparse(const DepthImage& image);

}  // namespace rigfit::surface
