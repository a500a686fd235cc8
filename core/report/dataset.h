#pragma once

#include <filesystem>
#include <vector>

namespace rigfit::report {

// Sums up the results below a folder, and returns the page.
std::filesystem::path write_dataset_page(const std::filesystem::path& folder);

std::vector<std::filesystem::path> unreplaced_results(const std::filesystem::path& folder);

}  // namespace rigfit::report
