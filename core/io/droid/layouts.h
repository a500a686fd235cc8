#pragma once

#include "core/io/droid/camera.h"
#include "core/io/streams/stored_depth.h"

namespace rigfit {

// A camera's depth in the episode's depth/, in PointWorld's file or in OmniWorld's folder: the first that has any.
std::optional<StoredDepth> find_stored_depth(const DroidEpisode& episode, const DroidTrajectory::Camera& camera);

}  // namespace rigfit
