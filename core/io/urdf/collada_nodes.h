#pragma once

#include <filesystem>
#include <string>

namespace rigfit {

// Assimp copies a COLLADA node for each use, by recursion. Throws InputError if that would not end, or not soon.
void expect_few_collada_nodes(const std::string& text, const std::filesystem::path& file);

}  // namespace rigfit
