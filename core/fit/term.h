#pragma once

#include <vector>

#include "core/fit/factor.h"

namespace rigfit {

// How coarsely a step of the fit looks at the data. The default is the finest.
struct Stage {
  double reach = 0;  // metres by which the parameters may still misplace a point, beyond the data's own noise
  int stride = 1;    // one measurement in so many is enough
};

// One kind of evidence.
class Term {
 public:
  virtual ~Term() = default;

  // Adds the blocks that only this term needs. Called before each fit.
  virtual void add_blocks(Parameters& /*parameters*/) const {}

  virtual std::vector<Factor> linearise(const Parameters& parameters, const Stage& stage) = 0;

  // Called between steps at the final stage, to take its noise from the residuals of its last linearisation.
  virtual void reweigh() {}

  // The part of its factors' J'J that only the noise in J gives them; see uncertainty.h.
  virtual std::vector<Factor> false_stiffness(const Parameters& /*parameters*/) const { return {}; }
};

}  // namespace rigfit
