#pragma once

#include <filesystem>

#include "service/jobs/job.h"

namespace rigfit::batch {

// Absolute, with no dots or trailing slash. Symbolic links stay, since files are looked for in the folders above.
std::filesystem::path whole_path(const std::filesystem::path& path);

// A whole path and each folder above it.
std::vector<std::string_view> up_to_the_root(std::string_view path);

// A folder that may hold inputs, but cannot be listed.
struct Unlisted {
  std::string path;
  std::string error;
};

struct Found {
  std::vector<Input> inputs;
  std::vector<Unlisted> unlisted;
};

// Every session and scene at or under the paths, each once, in the order of their names. Hidden folders are left out.
// Throws InputError for a path that holds none, and if `out` is one of the paths, an input, or a folder among them that
// holds an input.
Found find_inputs(const std::vector<std::filesystem::path>& paths, const std::filesystem::path& out);

// Logs each. Returns whether there are any.
bool report_unlisted(const std::vector<Unlisted>& folders);

}  // namespace rigfit::batch
