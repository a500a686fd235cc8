#pragma once

#include <map>
#include <utility>
#include <vector>

#include "core/depth/result.h"
#include "core/terms/depth/rig_state.h"

namespace rigfit::surface {

// A result's poses, lenses and corrections, for the cameras that have views.
RigState calibrated_state(const Problem& problem, const Calibration& calibration);

// Point-to-plane distances wherever a view lands on a surface of another view, or of the robot, that faces the same
// way and lies within 5 cm.
class OverlapDistances {
 public:
  // Uses one point in `stride`, and each camera's views within `frames`, if that is given.
  OverlapDistances(const Problem& problem, const RigState& state, int stride,
                   const std::vector<FrameRange>& frames = {});

  // Two cameras, the lower number first. That may be kRobot (pairing.h), or the same camera.
  Overlap between(std::pair<int, int> pair) const;
  Overlap of_camera(int camera) const;
  std::vector<float> all_of_camera(int camera) const;

 private:
  std::map<std::pair<int, int>, std::vector<float>> distances_;
};

// Fills each camera's `before` and `after`. Only the poses that rest on depth count for the second.
void measure_overlaps(const Problem& problem, const std::vector<FrameRange>& frames, Calibration& calibration);

}  // namespace rigfit::surface
