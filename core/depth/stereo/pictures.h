#pragma once

#include "core/depth/grey_image.h"
#include "core/depth/stereo/planes.h"

namespace rigfit::stereo {

// How many of the camera's pixels go across one of the matcher's.
int shrink_factor(int eye_width);

// The grid for a pair, with at least `max_disparity` of the camera's pixels to search.
Shape shape_of(const GreyImage& side_by_side, double max_disparity);

// Both eyes' planes, smoothed so that they can be interpolated.
std::vector<float> shrink_pictures(const GreyImage& side_by_side, const Shape& shape);

}  // namespace rigfit::stereo
