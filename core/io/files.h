#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rigfit {

[[noreturn]] void refuse_unreadable(const std::filesystem::path& file, const std::error_code& error);

// Throws InputError unless it is a regular file.
std::size_t size_of_input(const std::filesystem::path& file);

// Both are false for a path that is out of reach.
bool input_exists(const std::filesystem::path& path);
bool is_input_folder(const std::filesystem::path& path);

// The whole of a regular file. Throws InputError if it is missing, unreadable or larger than `max_bytes`.
std::string read_file(const std::filesystem::path& file, std::size_t max_bytes);

// Creates missing folders. After a crash the file is either the old one or the new one, whole.
void write_file_atomically(const std::filesystem::path& file, std::string_view content);

// The same, but returns false if the file exists. Of several processes that try at once, one succeeds.
bool create_file_atomically(const std::filesystem::path& file, std::string_view content);

// A folder's entries in the order of their names, without hidden ones such as .DS_Store and ._*.
std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder);

// The entry of that name, whatever its letter case.
std::optional<std::filesystem::path> find_entry(const std::filesystem::path& folder, const std::string& name);

// In lower case, with the dot.
std::string extension_of(const std::filesystem::path& file);

// From the folder's parent up to the root.
std::vector<std::filesystem::path> folders_above(const std::filesystem::path& folder);

// The folder's own name, however the path spells it ("." or with a trailing slash).
std::string folder_name(const std::filesystem::path& folder);

}  // namespace rigfit
