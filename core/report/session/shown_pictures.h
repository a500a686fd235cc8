#pragma once

#include "core/report/session/comparison.h"

namespace rigfit::report {

// Reads a bounded number of each camera's pictures, evenly spread and with the frames of the comparison's depth among
// them.
std::vector<ShownPicture> shown_pictures(const Session& session, const Comparison& comparison,
                                         const Calibration& calibration);

}  // namespace rigfit::report
