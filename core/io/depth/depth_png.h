#pragma once

#include <filesystem>

#include "core/depth/session.h"

namespace rigfit {

// Reads the size and the values of a 16-bit grey PNG. Decoding is the largest cost of a calibration, so this inflates
// the whole image in one call to libdeflate, which libpng's row-by-row interface cannot do.
DepthImage read_depth_png(const std::filesystem::path& file);

void write_depth_png(const std::filesystem::path& file, const DepthImage& image);

}  // namespace rigfit
