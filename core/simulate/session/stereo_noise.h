#pragma once

#include <vector>

#include "core/base/random.h"
#include "core/depth/session.h"

namespace rigfit {

// What is wrong with a simulated stereo camera's depth.
struct StereoFaults {
  double baseline = 0;  // metres
  double nearest = 0;   // it gives no depth below this
  double alpha = 1;     // true depth = alpha * stored depth + beta
  double beta = 0;
  double disparity_bias = 0;  // in pixels of a picture 1280 wide, as is the noise
  double noise = 0;
  std::uint64_t warp_seed = 0;  // for the error that stays the same in every frame
};

// A 1-2-1 filter across and down, so many times.
void smear(std::vector<float>& values, std::size_t width, std::size_t passes = 1);

// Fills `image` from the true depth, in which 0 is a miss, as a stereo matcher would: with ripples, smeared edges,
// holes, and patches at a wrong depth.
void add_stereo_noise(const std::vector<float>& true_depth, const StereoFaults& faults, Random& random,
                      DepthImage& image);

}  // namespace rigfit
