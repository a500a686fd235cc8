#pragma once

#include <filesystem>
#include <stdexcept>

// What can go wrong in the atomic writes of files.h.
namespace rigfit {

// A file could not be written, as on a full disk. The job is sound, and may succeed later.
class OutputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Removes what writes left in a folder when their process was killed, if that was before the given time.
void remove_unfinished_files(const std::filesystem::path& folder, std::filesystem::file_time_type before);

}  // namespace rigfit
