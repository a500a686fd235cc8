#pragma once

#include <vector>

#include "core/depth/picture_stream.h"
#include "core/prepare/pictures/pixel_jobs.h"

// Pictures at the size that they are worked on: squares of `factor` pixels a side are averaged, and what is left over
// at the right and the bottom is cut off.
namespace rigfit::pictures {

void shrink_brightness(const PictureView& picture, int factor, const Plane& to);

// As the pixels of pixel_jobs.h, padded to whole lanes.
std::vector<float> shrink_colours(const PictureView& picture, int factor);

}  // namespace rigfit::pictures
