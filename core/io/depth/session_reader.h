#pragma once

#include <filesystem>

#include "core/depth/session.h"

namespace rigfit {

// Reads a session's folder, or its session.json or trajectory.h5. `intrinsics` may name a DROID intrinsics file.
Session read_session(const std::filesystem::path& path, const std::filesystem::path& intrinsics = {});

}  // namespace rigfit
