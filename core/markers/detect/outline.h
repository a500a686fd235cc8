#pragma once

#include <optional>
#include <span>

#include "core/markers/detect/blobs.h"
#include "core/markers/detection.h"

namespace rigfit::markers {

// The quadrilateral around a blob, good to a pixel or so, if the blob has that shape.
std::optional<Quad> outline_of(std::span<const Run> rows);

}  // namespace rigfit::markers
