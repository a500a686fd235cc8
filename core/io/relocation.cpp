#include "core/io/relocation.h"

#include <utility>

namespace rigfit {
namespace fs = std::filesystem;

Relocation::Relocation(fs::path from, fs::path to) : from_(std::move(from)), to_(std::move(to)) {
  if (from_.native() == to_.native()) return;
  while (from_.has_relative_path() && from_.filename() == to_.filename()) {
    from_ = from_.parent_path();
    to_ = to_.parent_path();
  }
}

fs::path Relocation::follow(const fs::path& path) const {
  if (from_.native() == to_.native()) return path;
  const fs::path inside = path.lexically_relative(from_);
  if (inside.empty() || *inside.begin() == "..") return path;
  fs::path moved = inside == "." ? to_ : to_ / inside;
  std::error_code error;
  return fs::exists(moved, error) || !fs::exists(path, error) ? moved : path;
}

}  // namespace rigfit
