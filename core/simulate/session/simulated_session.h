#pragma once

#include <string>
#include <vector>

#include "core/depth/result.h"

namespace rigfit {

// From this row on, a camera's pose is its first one times `step`.
struct Bump {
  int camera = 0;
  int row = 0;
  Pose step = Pose::Identity();
};

struct SessionRecipe {
  int seed = 0;
  std::string kind = "typical";  // one of session_kinds()
  int width = 640;               // of the depth, which is 16:9
  int rows = 160;
  int every = 8;     // rows between depth frames
  double noise = 1;  // times that of a good stereo network; at 0 the depth has no bias either
  int cameras = 3;   // those past DROID's three are exterior ones
  Bump bump;
};

struct SessionKind {
  std::string name;
  std::string description;
};
const std::vector<SessionKind>& session_kinds();

struct SimulatedSession {
  Session session;  // renders each depth frame when it is asked for
  Calibration truth;
  std::function<GreyImage(int camera, int row)> stereo_pair;  // renders both eyes, side by side
};

// A DROID rig at a table. The same recipe always gives the same session.
SimulatedSession simulate_session(const SessionRecipe& recipe);

}  // namespace rigfit
