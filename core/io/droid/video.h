#pragma once

#include "core/io/droid/camera.h"
#include "core/io/streams/camera_video.h"

namespace rigfit {

// The camera's video with both eyes, or else with the left one. Throws InputError if it has only unusable ones.
std::optional<CameraVideo> find_droid_video(const DroidEpisode& episode, const DroidTrajectory::Camera& camera);

// Reads a <serial>_timestamps.json: the milliseconds of at least one frame.
std::vector<double> read_frame_stamps(const std::filesystem::path& file);

}  // namespace rigfit
