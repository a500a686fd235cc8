#pragma once

#include <filesystem>
#include <string>

namespace rigfit {

// Creates and returns the folder under `out` for the results of `input`, called `name` as far as that is a safe file
// name. A hidden file in it records the input. Where another input holds the name, a hash of this one's path is added.
std::filesystem::path claim_result_folder(const std::filesystem::path& out, const std::string& name,
                                          const std::filesystem::path& input);

// The input that a result's folder records; empty if it records none.
std::string input_of_result(const std::filesystem::path& folder);

}  // namespace rigfit
