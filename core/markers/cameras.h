#pragma once

#include "core/markers/scene.h"

namespace rigfit::markers {

// Stage 2: gives each view its camera's pose, from the board, or else from markers that other cameras have located.
// A pose that a view already has is kept unless the board contradicts it.
void locate_cameras(const Robot& robot, std::vector<View>& views);

}  // namespace rigfit::markers
