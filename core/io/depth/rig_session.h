#pragma once

#include <filesystem>

#include "core/depth/session.h"
#include "core/io/depth/read_options.h"

namespace rigfit {

// Reads a session.json.
Session read_rig_session(const std::filesystem::path& file, const ReadOptions& options = {});

// The same with no look at its cameras.
Motion read_rig_motion(const std::filesystem::path& file);

}  // namespace rigfit
