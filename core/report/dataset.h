#pragma once

#include <filesystem>
#include <vector>

namespace rigfit::report {

// Sums up the results below a folder, and returns the page.
std::filesystem::path write_dataset_page(const std::filesystem::path& folder);

std::vector<std::filesystem::path> without_replaced(const std::vector<std::filesystem::path>& results);

}  // namespace rigfit::report
