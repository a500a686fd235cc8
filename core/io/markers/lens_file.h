#pragma once

#include <filesystem>

#include "core/geometry/lens.h"

namespace rigfit::markers {

// From an .npz file, or OpenCV's or ROS's YAML.
Lens read_lens(const std::filesystem::path& path);

void write_lens(const std::filesystem::path& npz_file, const Lens& lens);

}  // namespace rigfit::markers
