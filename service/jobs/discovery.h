#pragma once

#include <filesystem>

#include "service/jobs/job.h"

namespace rigfit::batch {

// Absolute, with no dots or trailing slash. Symbolic links stay, since files are looked for in the folders above.
std::filesystem::path whole_path(const std::filesystem::path& path);

// Every session and scene at or under the paths, each once, in the order of their names. Hidden folders and `out` are
// left out. Throws InputError for a path that holds none, and if `out` is one of the paths or an input.
std::vector<Input> find_inputs(const std::vector<std::filesystem::path>& paths, const std::filesystem::path& out);

}  // namespace rigfit::batch
