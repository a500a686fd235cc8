#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/io/input_log.h"

namespace rigfit {

// The files that a URDF may mean by a mesh's name, the likeliest first. A package is looked for by its name: beside and
// above the URDF, in `package_roots`, and where ROS's variables point. Only then will any file of that path do.
std::vector<std::filesystem::path> mesh_candidates(const std::string& name, const std::filesystem::path& urdf,
                                                   std::vector<std::filesystem::path> package_roots, InputLog& files);

}  // namespace rigfit
