#include "core/io/place.h"

namespace rigfit {

// In DROID the lab's folder holds success/ and failure/. Elsewhere the first folder under the dataset stands for it.
Place place_of(const std::string& path, const std::filesystem::path& dataset) {
  const std::filesystem::path inside = std::filesystem::path(path).lexically_relative(dataset);
  Place place{inside, inside.has_parent_path() ? *inside.begin() : dataset.filename()};
  std::filesystem::path above;
  for (const std::filesystem::path& name : std::filesystem::path(path).parent_path()) {
    if (name == "success" || name == "failure") place.lab = above;
    above = name;
  }
  return place;
}

}  // namespace rigfit
