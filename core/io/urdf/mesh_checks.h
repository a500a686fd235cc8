#pragma once

#include <filesystem>
#include <string_view>

namespace rigfit {

// Assimp believes a PLY header, and copies a node for each use, by recursion. Throws InputError for content of which it
// would make more than is there, or never finish. The format is told by the content, as Assimp may tell it.
void expect_safe_mesh(std::string_view content, const std::filesystem::path& file);

// The same for COLLADA and 3MF alone, which are what archives hold.
void expect_few_xml_nodes(std::string_view content, const std::filesystem::path& file);

}  // namespace rigfit
