#pragma once

#include "core/report/session/comparison.h"

namespace rigfit::report {

// Reads a bounded number of each camera's pictures, evenly spread and with the frames of the comparison's depth among
// them. A camera that has no delay of its own in the result takes `shared_delay`.
std::vector<ShownPicture> shown_pictures(const Session& session, const Comparison& comparison,
                                         std::optional<double> shared_delay);

}  // namespace rigfit::report
