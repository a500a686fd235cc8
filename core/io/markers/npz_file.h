#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace rigfit::markers {

// Small arrays by name, each flat in C order.
using SmallArrays = std::map<std::string, std::vector<double>>;

// Arrays that hold no numbers or are large, such as a calibration's corner lists, are left empty.
SmallArrays read_small_npz(const std::filesystem::path& file);

// Nine numbers become a 3x3 matrix, and others one row.
void write_small_npz(const std::filesystem::path& file, const SmallArrays& arrays);

}  // namespace rigfit::markers
