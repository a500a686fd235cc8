#pragma once

#include <filesystem>

namespace rigfit::report {

// Throws InputError if a file that a report draws from was saved after the result: the two need not belong together.
void refuse_changed_input(const std::filesystem::path& result_file, const std::filesystem::path& input);

}  // namespace rigfit::report
