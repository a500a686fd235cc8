#pragma once

#include <string>

#include "core/depth/session.h"
#include "core/io/planes.h"
#include "rigfit/arrays.h"

// A caller's images as ours. `label` stands for a file in messages.
namespace rigfit {

// Throws InputError unless it is 8-bit grey, RGB or RGBA, with sides within these bounds.
void expect_picture(const Image& image, const std::string& label, int min_side, int max_side);

// Of one that has passed that.
PlanarPicture planes_of(const Image& image);

// Without a lens. `unit` is the metres in a step of integer depth. Throws InputError.
DepthImage depth_of(const Image& image, const std::string& label, double unit);

}  // namespace rigfit
