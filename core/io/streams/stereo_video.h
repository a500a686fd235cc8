#pragma once

#include "core/depth/stereo/stereo.h"
#include "core/io/streams/camera_video.h"

namespace rigfit {

// The ZED 2 or ZED Mini that has this lens, for pictures `width` across.
stereo::Rig droid_stereo_rig(const Pinhole& lens, int width, Mount mount);

// Whether the matcher takes pictures of their size.
bool suits_matcher(const PictureStream& pairs);

// These give `pairs` their `depth_of`, and return the depth that is computed from them on request.
DepthStream depth_from_stills(PictureStream& pairs, Mount mount, std::optional<int> gpu);
DepthStream depth_from_video(const CameraVideo& video, PictureStream& pairs, Mount mount, std::optional<int> gpu);

}  // namespace rigfit
