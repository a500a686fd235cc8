#pragma once

#include "core/markers/solve/problem.h"

namespace rigfit::markers {

// Solves each scene of a series alone, and names the joints that differ between them but are not among `turned`.
// Solved together, such scenes would outvote each other or meet halfway, and either can look like a good fit.
std::optional<Warning> find_unnamed_motion(const Robot& robot, std::span<const Scene> scenes,
                                           const std::vector<int>& turned);

}  // namespace rigfit::markers
