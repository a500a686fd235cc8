#pragma once

#include <string>

namespace rigfit {

// The one that the SIMD loops use on this CPU: SSE2, AVX2 or AVX-512.
std::string instruction_set();

}  // namespace rigfit
