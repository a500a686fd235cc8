#pragma once

#include <vector>

#include "core/depth/result.h"
#include "core/judge/bump.h"

namespace rigfit::surface {

// Says what had become of a camera's stored pose, in its `finding` and at the head of its `reason`. A pose that is not
// `located` is no ground for saying that the camera had moved.
void tell_of_start(const Problem& problem, int camera, bool located, CameraResult& result);

// Makes a camera that was solved on one side of a bump `weak`, with an uncertainty that covers both sides.
void tell_of_bump(const Problem& problem, const Bump& bump, CameraResult& result);

}  // namespace rigfit::surface
