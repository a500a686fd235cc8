#pragma once

#include <filesystem>
#include <optional>

namespace rigfit {

class JsonCache;

// What reading a session may need beyond its own folder.
struct ReadOptions {
  std::filesystem::path intrinsics;  // a DROID intrinsics file; empty to search for one
  std::optional<int> gpu;            // where to compute depth from stereo; none for the CPU
  JsonCache* cache = nullptr;        // for files that many sessions share
};

}  // namespace rigfit
