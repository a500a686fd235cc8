#pragma once

#include <array>

#include "core/depth/session.h"

namespace rigfit {

// OpenCV's k1, k2, p1, p2, k3, k4, k5 and k6.
using Distortion = std::array<double, 8>;

// Makes a stream of single pictures show what a lens with the same matrix and no distortion would. Where that lens
// would see more, the pictures' edges are drawn out.
void undistort(PictureStream& stream, const Distortion& distortion);

// The same for depth, which is left empty there.
void undistort(DepthStream& stream, const Distortion& distortion);

}  // namespace rigfit
