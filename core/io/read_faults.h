#pragma once

#include <filesystem>
#include <string>
#include <system_error>

#include "rigfit/error.h"

namespace rigfit {

// Whether a call failed because of what lies at the path, or that nothing does.
inline bool is_about_the_path(std::error_code error) {
  using enum std::errc;
  return error == no_such_file_or_directory || error == not_a_directory || error == is_a_directory ||
         error == not_supported || error == too_many_symbolic_link_levels || error == filename_too_long;
}

// Throws what a failed call on an input amounts to: std::bad_alloc or an InputError.
[[noreturn]] void throw_read_fault(const std::filesystem::path& path, const std::string& what, std::error_code error,
                                   const std::string& remedy);

// For after a library has failed on a file, with errno cleared before: throws if it was the system that refused.
void rethrow_system_refusal(const std::filesystem::path& file);

}  // namespace rigfit
