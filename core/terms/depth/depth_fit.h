#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace rigfit::surface {

// The sum of some terms' tallies; see Tally.
struct Agreement {
  double seen = 0;
  double agreeing = 0;
  double conflicts = 0;

  Agreement& operator+=(const Agreement& other) {
    return *this = {seen + other.seen, agreeing + other.agreeing, conflicts + other.conflicts};
  }
  double agreeing_share() const { return agreeing / std::max(seen, 1.0); }
  double conflict_share() const { return conflicts / std::max(conflicts + agreeing, 1.0); }
};

struct ViewFit {
  int frame = 0;
  Agreement robot;
  Agreement scene;
};

// How one camera's depth agrees with a fit.
struct DepthFit {
  Agreement robot;
  Agreement arm;  // the robot without its tool
  Agreement scene;
  std::vector<ViewFit> views;        // in the order of time
  std::vector<std::string> missing;  // the first link of each branch of the model that is not there
  double surprise = 0;               // the largest of its depth scale's, offset's and bias's; see Uncertainty
};

}  // namespace rigfit::surface
