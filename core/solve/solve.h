#pragma once

#include <vector>

#include "core/depth/result.h"
#include "core/terms/depth/workspace.h"

namespace rigfit::surface {

struct Solution {
  RigState state;
  std::vector<CameraResult> cameras;
};

// Searches, fits and judges, and goes back over the cameras that the first attempt leaves in doubt.
// A camera that was knocked keeps only its views on one side of the knock.
Solution solve_problem(Problem& problem, std::unique_ptr<Matcher> matcher);

}  // namespace rigfit::surface
