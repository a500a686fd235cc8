#pragma once

#include "core/depth/stereo/stereo.h"
#include "core/io/depth/droid_depth.h"

namespace rigfit {

// Depth that is computed on request from the camera's side-by-side video, if the episode has one.
std::optional<DepthSource> find_stereo_video(const DroidEpisode& episode, const DroidTrajectory::Camera& camera);

// The ZED 2 or ZED Mini that has this lens, for pictures `width` across.
stereo::Rig droid_stereo_rig(const Pinhole& lens, int width, Mount mount);

}  // namespace rigfit
