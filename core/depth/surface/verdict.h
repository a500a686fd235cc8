#pragma once

#include "core/depth/result.h"
#include "core/depth/surface/joint_fit.h"

namespace rigfit::surface {

// A camera's pose, uncertainty, verdict and reason.
CameraResult judge_camera(const Problem& problem, int camera, const Sighting& sighting, const JointFit& fit);

// What in the data speaks against a camera's fit, as opposed to merely not pinning it down.
std::optional<std::string> contradiction(const SurfaceSettings& settings, const CameraFit& fit);

}  // namespace rigfit::surface
