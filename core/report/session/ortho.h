#pragma once

#include "core/io/image/bitmap.h"
#include "core/report/session/cloud.h"

namespace rigfit::report {

// The clouds from the top, the front and the side: before in one row and after in the next, all on one scale.
Bitmap ortho_picture(const Comparison& comparison, const BothSides<Cloud>& clouds);

// The part of the base frame that is worth looking at: the robot and the nearer things that the cameras see.
Eigen::AlignedBox3f region_of_interest(const Comparison& comparison);

}  // namespace rigfit::report
