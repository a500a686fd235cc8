#pragma once

#include <filesystem>

#include "core/geometry/lens.h"

namespace rigfit::markers {

// From an .npz file, or from YAML, JSON, XML or TOML. Of several lenses, it takes the `camera`'s.
Lens read_lens(const std::filesystem::path& path, const std::string& camera = "");

// Whether a JSON, XML or TOML file can be parsed and has a camera matrix: most such files are something else.
bool holds_lens(const std::filesystem::path& path);

void write_lens(const std::filesystem::path& npz_file, const Lens& lens);

}  // namespace rigfit::markers
