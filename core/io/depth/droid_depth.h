#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/io/depth/droid_intrinsics.h"
#include "core/io/depth/droid_trajectory.h"
#include "core/io/depth/read_options.h"

namespace rigfit {

// What the search for a camera's depth needs to know of its episode.
struct DroidEpisode {
  std::filesystem::path folder;
  std::string uuid;
  const ReadOptions& options;
  const DroidIntrinsics& intrinsics;
  std::filesystem::path trajectory_file;
};

struct DepthSource {
  std::string kind;  // for the result: png, npy, stereo, ...
  std::filesystem::path path;
  std::vector<int> rows;                    // of the trajectory, that have depth
  std::function<DepthImage(int row)> read;  // as DepthStream::read
  std::function<GreyImage(int row)> picture;
  std::function<void(int row)> expect;
  std::vector<int> key_frames;
};

// The first layout that holds depth for the camera. Throws InputError, which may be a CameraError, if that one is
// unusable.
std::optional<DepthSource> find_droid_depth(const DroidEpisode& episode, const DroidTrajectory::Camera& camera);

}  // namespace rigfit
