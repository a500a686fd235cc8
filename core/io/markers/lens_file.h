#pragma once

#include <filesystem>

#include "core/markers/lens.h"

namespace rigfit::markers {

// Refuses, in the name of `file`, what OpenCV's models cannot take. `k` is the camera matrix, row after row.
Lens lens_from(const std::vector<double>& k, const std::vector<double>& distortion, bool fisheye,
               const std::filesystem::path& file);

// From an .npz file, or OpenCV's or ROS's YAML.
Lens read_lens(const std::filesystem::path& path);

void write_lens(const std::filesystem::path& npz_file, const Lens& lens);

}  // namespace rigfit::markers
