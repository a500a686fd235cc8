#pragma once

#include <vector>

#include "core/depth/surface/workspace.h"

namespace rigfit::surface {

// Roughly where a camera is, to about a centimetre.
struct Sighting {
  std::optional<Pose> mount_from_camera;  // none if no pose fits
  bool sees_robot = false;
  std::optional<Pose> rival;  // a distinctly different pose that fits about as well
};

// Finds each camera by itself: fixed ones against the robot, then wrist cameras and the remaining fixed ones against
// what the cameras before them see.
std::vector<Sighting> find_cameras(Workspace& workspace);

}  // namespace rigfit::surface
