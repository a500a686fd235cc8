#pragma once

#include <filesystem>

#include "core/depth/session.h"

namespace rigfit {

class JsonCache;

// Reads the DROID episode around a trajectory.h5. `intrinsics_file` may be empty.
Session read_droid_session(const std::filesystem::path& trajectory_file, const std::filesystem::path& intrinsics_file,
                           JsonCache* cache = nullptr);

}  // namespace rigfit
