#pragma once

#include <filesystem>
#include <string>
#include <vector>

// The form of the hidden records among results: texts that each end with a zero byte. Unlike JSON, it keeps any path.
namespace rigfit {

std::string join_fields(const std::vector<std::string>& fields);

// For a record that can be done without: it does not wait for the disk, and leaves things as they are if it cannot
// write.
void try_to_write_record(const std::filesystem::path& file, const std::string& text);

// None if the file is missing, cannot be read or was cut short.
std::vector<std::string> read_fields(const std::filesystem::path& file);

}  // namespace rigfit
