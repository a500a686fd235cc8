#pragma once

#include "core/simulate/session/part.h"
#include "core/simulate/session/simulated_session.h"
#include "core/simulate/session/stereo_noise.h"

namespace rigfit {

constexpr int kSimulatedWrist = 2;  // among the cameras

struct TrueCamera {
  Camera camera;
  Pose pose;
  Pinhole lens;
  Pinhole usual_lens;  // of its model
  StereoFaults faults;
  double delay = 0;  // seconds from a stamp to its exposure
  double usual_delay = 0;
  bool frozen = false;  // its video repeats the first frame
};

// One camera's exposure of one frame.
struct Moment {
  RobotPosture posture;
  Parts moving;
  Eye eye;
  bool is_bumped = false;
};

// All that is true of a simulated session.
struct World {
  struct Neighbour {
    Pose base;
    Motion motion;
  };

  SessionRecipe recipe;
  double table_height = 0;
  Parts room;
  Motion motion;
  std::optional<Neighbour> neighbour;  // a second robot
  std::vector<TrueCamera> cameras;

  // Seconds from a row's robot state to its frames' stamps.
  double stamp_delay() const { return motion.timed ? -0.055 : 0; }
  int height() const { return int(std::lround(recipe.width * 9 / 16.0)); }
  Moment moment(int index, int frame) const;
};

World invent_world(const SessionRecipe& recipe);

}  // namespace rigfit
