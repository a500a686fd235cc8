#pragma once

#include <compare>
#include <filesystem>

namespace rigfit {

// The move of a dataset, as one of its inputs shows it: what the input's two paths end with lies inside the dataset.
class Relocation {
 public:
  Relocation() = default;
  Relocation(std::filesystem::path from, std::filesystem::path to);

  // Where to find now what lay at an absolute path. A file near the dataset may have stayed behind.
  std::filesystem::path follow(const std::filesystem::path& path) const;

  auto operator<=>(const Relocation&) const = default;

 private:
  std::filesystem::path from_;
  std::filesystem::path to_;
};

}  // namespace rigfit
