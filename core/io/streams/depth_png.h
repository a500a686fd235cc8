#pragma once

#include <filesystem>

#include "core/depth/session.h"

namespace rigfit {

// Reads the size and the values of a 16-bit grey PNG.
DepthImage read_depth_png(const std::filesystem::path& file);

void write_depth_png(const std::filesystem::path& file, const DepthImage& image);

}  // namespace rigfit
