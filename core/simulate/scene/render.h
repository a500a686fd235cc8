#pragma once

#include "core/markers/picture.h"
#include "core/simulate/scene/stage.h"

namespace rigfit::markers {

// The photo that one of the scene's cameras takes, at the size in the robot's staging. Every marker's id must be in
// the robot's dictionary.
Picture render_photo(const Robot& robot, const StagedScene& scene, const StagedCamera& camera);

}  // namespace rigfit::markers
