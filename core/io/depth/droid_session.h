#pragma once

#include <filesystem>

#include "core/depth/session.h"
#include "core/io/depth/read_options.h"

namespace rigfit {

// Reads the DROID episode around a trajectory.h5.
Session read_droid_session(const std::filesystem::path& trajectory_file, const ReadOptions& options);

}  // namespace rigfit
