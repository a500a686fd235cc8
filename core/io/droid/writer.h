#pragma once

#include <filesystem>

#include "core/depth/result.h"

namespace rigfit {

// Writes a session of the DROID rig as an episode's folder, with its truth.json. The folder must be new or empty.
// Pictures become videos. Depth that is computed from them is left out, and so is a lens that is in doubt.
void write_droid_session(const std::filesystem::path& folder, const Session& session, const Calibration& truth);

}  // namespace rigfit
