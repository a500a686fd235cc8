#pragma once

#include <filesystem>

#include "rigfit/error.h"

// What can go wrong in the atomic writes of files.h.
namespace rigfit {

// Removes what writes left in a folder when their process was killed, if that was before the given time.
void remove_unfinished_files(const std::filesystem::path& folder, std::filesystem::file_time_type before);

}  // namespace rigfit
