#pragma once

#include <vector>

#include "core/depth/surface/workspace.h"

namespace rigfit::surface {

// A cloud and a view to compare, of which one or both belong to the camera that is being searched for.
struct Comparison {
  CloudData cloud;
  std::optional<int> source;  // the cloud's view; none for the robot's model
  int target = 0;
  // For a view of the searched camera, its mount's pose; for anything else, its own.
  Pose base_from_source = Pose::Identity();
  Pose base_from_target = Pose::Identity();
};

struct Candidate {
  Pose mount_from_camera;
  Agreement agreement;

  // Seeing through a surface refutes a pose. A hidden surface says much less, but a robot sunk in the table is hidden
  // too.
  double score() const {
    return agreement.agreeing - 1.5 * agreement.conflicts - 0.3 * (agreement.seen - agreement.agreeing);
  }
};

// Refines many guesses at one camera's pose side by side, dropping the worse ones as it goes, and returns those that
// end in different places, best first. `reach` is how far a guess may misplace a surface.
std::vector<Candidate> run_contest(Workspace& workspace, int camera, const std::vector<Comparison>& comparisons,
                                   const std::vector<Pose>& guesses, double reach);

}  // namespace rigfit::surface
