#pragma once

#include "core/depth/result.h"
#include "core/solve/joint_fit.h"

namespace rigfit::surface {

struct Judgement {
  CameraResult result;
  bool fitted = false;        // the pose is the fit's, and not the stored one
  bool contradicted = false;  // the data speaks against the fit, as opposed to merely not pinning it down
  bool located = false;       // good or not, it is within a few centimetres and nowhere else
};

Judgement judge_camera(const Problem& problem, int camera, const Sighting& sighting, const JointFit& fit);

}  // namespace rigfit::surface
