#pragma once

#include <filesystem>

#include "core/depth/session.h"
#include "core/io/depth/read_options.h"

namespace rigfit {

// Reads a session's folder, or its session.json or trajectory.h5.
// Where an InputLog is in scope, it also hears of the frames, so it must last until they have been read.
Session read_session(const std::filesystem::path& path, ReadOptions options = {});

// That session.json or trajectory.h5. Throws InputError if there is neither.
std::filesystem::path session_file(const std::filesystem::path& path);

// The label that recordings share if no camera was moved between them; empty if the session has none.
std::string read_scene_id(const std::filesystem::path& path);

// What a session's results belong to: its folder, unless `path` is one of several session files in it.
std::filesystem::path session_identity(const std::filesystem::path& path);

}  // namespace rigfit
