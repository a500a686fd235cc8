#pragma once

#include <filesystem>

#include "core/depth/session.h"

namespace rigfit {

// The interface of the module "tiff".
struct TiffModule {
  // One channel of 16-bit integers or 32-bit floats; see set_depth_values for `unit`. The lens is left unset.
  DepthImage (*read_depth)(const std::filesystem::path& file, double unit);
};

}  // namespace rigfit
