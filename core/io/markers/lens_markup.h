#pragma once

#include <yaml-cpp/node/node.h>

#include <filesystem>

namespace rigfit::markers {

// A lens file in YAML, JSON, TOML or OpenCV's XML, by its extension, as one kind of tree. It may throw YAML::Exception.
YAML::Node read_lens_markup(const std::filesystem::path& file);

}  // namespace rigfit::markers
