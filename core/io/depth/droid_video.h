#pragma once

#include "core/io/depth/camera_video.h"
#include "core/io/depth/droid_camera.h"

namespace rigfit {

// The camera's video with both eyes, or else with the left one. Throws InputError if it is unusable.
std::optional<CameraVideo> find_droid_video(const DroidEpisode& episode, const DroidTrajectory::Camera& camera);

}  // namespace rigfit
