#pragma once

#include "core/depth/stereo/planes.h"

// The matcher's work on one cell and one disparity at a time, for a CUDA thread.
namespace rigfit::stereo::scalar {

using namespace lanes;

RIGFIT_POINT void store_byte(float value, std::uint8_t* to) { *to = std::uint8_t(value); }

RIGFIT_POINT int smaller(int a, int b) { return a < b ? a : b; }

RIGFIT_POINT int differing_bits(int a, int b) {
#ifdef __CUDA_ARCH__
  return __popc(a ^ b);
#else
  return __builtin_popcount(a ^ b);
#endif
}

#include "core/depth/stereo/paths-inl.h"
#include "core/depth/stereo/stages-inl.h"

}  // namespace rigfit::stereo::scalar
