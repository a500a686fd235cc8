#pragma once

#include <vector>

#include "core/depth/result.h"
#include "core/depth/surface/workspace.h"

namespace rigfit::surface {

struct Solution {
  RigState state;
  std::vector<CameraResult> cameras;
};

// Searches, fits and judges, and goes back over the cameras that the first attempt leaves in doubt.
Solution solve_problem(Workspace& workspace);

}  // namespace rigfit::surface
