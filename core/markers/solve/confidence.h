#pragma once

#include "core/markers/solve/reference_methods.h"
#include "core/markers/solve/reprojection.h"

namespace rigfit::markers {

// The first scene's joints. Confidence is the count of usable markers for each variable of the block, lowered where
// the pixels do not bear the value out. `triangulated` holds the targets that the reference methods had.
std::vector<JointState> judge_joints(const Problem& problem, const Reprojection& fit, const MethodResult& solved,
                                     const std::vector<Target>& triangulated);

}  // namespace rigfit::markers
