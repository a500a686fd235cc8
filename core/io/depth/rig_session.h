#pragma once

#include <filesystem>

#include "core/depth/session.h"

namespace rigfit {

// Reads a session.json.
Session read_rig_session(const std::filesystem::path& file);

}  // namespace rigfit
