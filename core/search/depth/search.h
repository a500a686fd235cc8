#pragma once

#include <vector>

#include "core/terms/depth/workspace.h"

namespace rigfit::surface {

// Roughly where a camera is, to about a centimetre.
struct Sighting {
  std::optional<Pose> mount_from_camera;  // none if no pose fits
  bool verified = false;                  // false where the stored pose is taken on trust, to fit the others to
  bool on_robot = false;                  // it is to be fitted to the robot's surface, not only to other views
  std::optional<Pose> rival;              // a distinctly different pose that fits about as well
  bool far = false;                       // it is nowhere near a stored pose
  bool by_scene_alone = false;  // it fits the others near its start, so the robot was not looked for elsewhere
};

// Where a camera may be looked for. `everywhere` goes on looking for the robot after a fit to the scene alone.
enum class Scope { anywhere, everywhere, near_start, nowhere };

// Finds each camera by itself: fixed ones that clearly see the robot, then wrist cameras against those, and then the
// other fixed ones against the robot and all that has been found.
std::vector<Sighting> find_cameras(Workspace& workspace, const std::vector<Scope>& scopes);

// Second chances for a wrist camera that the first search does not pin down.
enum class Retry {
  on_gripper,  // also against the gripper, whose fingers are modelled roughly and are often replaced
  every_mount  // without its start, near which a wrong mount may fit the table
};
Sighting find_wrist_again(Workspace& workspace, const std::vector<Scope>& scopes,
                          const std::vector<Sighting>& sightings, int camera, Retry how);

}  // namespace rigfit::surface
