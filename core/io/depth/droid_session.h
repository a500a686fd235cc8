#pragma once

#include <filesystem>

#include "core/depth/session.h"

namespace rigfit {

// Reads the DROID episode around a trajectory.h5. `intrinsics_file` may be empty.
Session read_droid_session(const std::filesystem::path& trajectory_file, const std::filesystem::path& intrinsics_file);

}  // namespace rigfit
