#pragma once

#include <array>

namespace rigfit {

// True depth = z + the sum of these coefficients times their shapes: z, 1, and z^2 times eight polynomials across the
// picture. The first two are a scale (alpha - 1) and an offset (beta); the rest are a stereo camera's disparity error.
enum DepthTerm { kDepthScale, kDepthOffset, kDisparityBias, kFirstWarp, kDepthTerms = 10 };
using DepthCorrection = std::array<double, kDepthTerms>;

}  // namespace rigfit
