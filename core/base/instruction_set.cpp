#include "core/base/instruction_set.h"

#include <hwy/targets.h>

namespace rigfit {

std::string instruction_set() {
  const std::int64_t supported = hwy::SupportedTargets();
  if ((supported & HWY_AVX3) != 0) return "AVX-512";
  return (supported & HWY_AVX2) != 0 ? "AVX2" : "SSE2";
}

}  // namespace rigfit
