#pragma once

#include <filesystem>
#include <string>

#include "core/io/depth/camera_streams.h"
#include "core/io/depth/droid_intrinsics.h"
#include "core/io/depth/droid_trajectory.h"
#include "core/io/depth/read_options.h"

namespace rigfit {

// What the search for a camera's files needs to know of its episode.
struct DroidEpisode {
  std::filesystem::path folder;
  std::string uuid;
  const ReadOptions& options;
  const DroidIntrinsics& intrinsics;
  std::filesystem::path trajectory_file;
};

// A camera's pictures, and its depth from the first layout that holds any. Throws InputError, which may be a
// CameraError, if that one is unusable.
CameraStreams read_droid_camera(const DroidEpisode& episode, const DroidTrajectory::Camera& camera);

}  // namespace rigfit
