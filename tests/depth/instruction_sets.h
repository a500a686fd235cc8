#pragma once

#include <hwy/targets.h>

#include <functional>

namespace rigfit::test {

// Runs `check` once on each of our SIMD builds that this processor can run.
inline void on_each_instruction_set(const std::function<void()>& check) {
  const std::int64_t supported = hwy::SupportedTargets();
  for (const std::int64_t target : {HWY_SSE2, HWY_AVX2, HWY_AVX3}) {
    if ((supported & target) == 0) continue;
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace rigfit::test
