#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/geometry/mesh.h"

namespace rigfit {

// The file that a URDF means by a mesh's name: a path, or a file:// or package:// address.
std::filesystem::path find_mesh(const std::string& name, const std::filesystem::path& urdf,
                                const std::vector<std::filesystem::path>& package_roots);

// STL, COLLADA, OBJ, PLY and the other formats that Assimp reads, in metres once scaled.
Mesh read_mesh(const std::filesystem::path& file, const Vector3& scale);

}  // namespace rigfit
