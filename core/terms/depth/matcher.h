#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/terms/depth/match_term.h"

namespace rigfit::surface {

// Sums the matches of many terms at once, on one device. Several threads may use it at once.
class Matcher {
 public:
  virtual ~Matcher() = default;

  // Where the device finds these values, until the matcher is destroyed. The caller keeps `borrowed` alive as long.
  virtual const float* share(std::span<const float> borrowed) = 0;

  // Each term's sums, sums_size(columns) floats apart. No term has more than `columns`. The sums do not depend on the
  // number of threads or on the other terms.
  virtual std::vector<float> sum(std::span<const MatchTerm> terms, int columns) = 0;
};

std::unique_ptr<Matcher> make_cpu_matcher();
std::unique_ptr<Matcher> make_cuda_matcher(int gpu);

}  // namespace rigfit::surface
