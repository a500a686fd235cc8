#pragma once

#include <filesystem>
#include <utility>

#include "core/io/planes.h"

namespace rigfit {

// The interface of the module "stills", which reads a session's JPEG and PNG files as a viewer shows them. Both throw
// InputError.
struct StillsModule {
  std::pair<int, int> (*size_of)(const std::filesystem::path& file);  // width and height
  PlanarPicture (*read)(const std::filesystem::path& file);
};

}  // namespace rigfit
