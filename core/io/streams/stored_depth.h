#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "core/io/input_log.h"
#include "core/io/streams/depth_check.h"
#include "core/io/streams/intrinsics.h"

namespace rigfit {

// One camera's depth as some layout stores it.
struct StoredDepth {
  std::string kind;                             // for the result: png, npy, pointworld, ...
  std::filesystem::path path;                   // of it all
  std::vector<int> frames;                      // rising
  std::function<DepthImage(int frame)> decode;  // without the lens; thread-safe
  std::function<std::filesystem::path(int frame)> file_of = [whole = path](int) { return whole; };
  bool to_millimetres = false;  // whether to round it so, once it has been checked in its own steps
};

bool is_tiff_file(const std::filesystem::path& file);

// A .png, .tif, .npy or .npz file for each frame. `unit` is the metres in a step of integer depth.
StoredDepth depth_in_files(const std::filesystem::path& path, std::map<int, std::filesystem::path> files, double unit);

struct DepthCheck {
  DepthBounds bounds;
  std::string unit_remedy;  // how the user mends a wrong unit
};

// Reads frames with their lens. A frame that fails the check is read as blank; if most do, the read throws InputError.
std::function<DepthImage(int frame)> depth_reader(StoredDepth stored, Intrinsics intrinsics,
                                                  std::optional<DepthCheck> check, std::shared_ptr<InputLog> files);

}  // namespace rigfit
