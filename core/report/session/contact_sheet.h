#pragma once

#include "core/report/session/comparison.h"

namespace rigfit::report {

// A row of frames for each camera, with the robot's outline as the result has it.
Bitmap contact_sheet(const Comparison& comparison);

}  // namespace rigfit::report
