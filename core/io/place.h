#pragma once

#include <filesystem>
#include <string>

namespace rigfit {

// An input's path from the dataset's folder, and the lab that this path shows.
struct Place {
  std::string input;
  std::string lab;
};

Place place_of(const std::string& path, const std::filesystem::path& dataset);

}  // namespace rigfit
