#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/robot/motion.h"

namespace rigfit {

// By the joint's name: its true angle less its reading.
using JointOffsets = std::vector<std::pair<std::string, double>>;

constexpr int kMaxInnerJoints = 32;  // those nearest the base

// The variables whose offsets a camera can tell: the arm's turning joints between its first and its last. An offset in
// those two is a turned base or flange.
std::vector<int> inner_joints(const Motion& motion);

// One for each variable, as Motion::posture takes them.
std::vector<double> by_variable(const Motion& motion, const JointOffsets& offsets);

}  // namespace rigfit
