#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace rigfit {

class CameraFaults;
class JsonCache;

// What reading a session may need beyond its own folder.
struct ReadOptions {
  std::filesystem::path intrinsics;  // a DROID intrinsics file; empty to search for one
  std::optional<int> gpu;            // where to compute depth from stereo; none for the CPU
  JsonCache* cache = nullptr;        // for files that many sessions share; read_session brings its own if there is none
  std::filesystem::path starts;      // a release file with poses to start from, in place of the stored ones
  std::function<void(const std::string&)> warn;  // may be empty
  std::shared_ptr<CameraFaults> faults;          // to fill in, also while frames are read; null if nobody asks
  bool depth_only = false;                       // leaves out the pictures, and so guesses no lens
};

}  // namespace rigfit
