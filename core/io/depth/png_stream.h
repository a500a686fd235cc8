#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "core/io/depth/intrinsics.h"

namespace rigfit {

// Decodes a frame's PNG when it is asked for.
std::function<DepthImage(int frame)> png_reader(std::map<int, std::filesystem::path> files, Intrinsics intrinsics,
                                                double metres_per_unit);

}  // namespace rigfit
