#pragma once

#include <optional>

#include "core/depth/session.h"

namespace rigfit::stereo {

constexpr int kMinEyeSide = 64;

struct Rig {
  Pinhole lens;         // of both eyes, which are rectified
  double baseline = 0;  // metres from the left eye to the right
  double nearest = 0;   // depth to search down to
};

// The left eye's depth, wherever the pictures leave no doubt about it, at about 320 values across. An eye's
// picture must be at least kMinEyeSide high, no higher than wide, and at most 4096 wide.
DepthImage compute_depth(const GreyImage& side_by_side, const Rig& rig, std::optional<int> gpu);

// Of the cells of two devices' depth for one pair, those that differ by more than rounding.
double share_differing(const DepthImage& a, const DepthImage& b);

}  // namespace rigfit::stereo
