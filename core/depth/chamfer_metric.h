#pragma once

#include <optional>
#include <vector>

#include "core/depth/session.h"
#include "core/depth/settings.h"
#include "core/geometry/cloud_index.h"

namespace rigfit {

struct PairDistance {
  int first = 0;  // cameras, by their place in the session
  int second = 0;
  int frames = 0;                // in which both have points
  std::optional<double> metres;  // none if there is no such frame, or a camera has no pose
};

// The reference metric: in evenly spaced frames, the mean of the nearest share of nearest-neighbour distances, taken
// both ways. It also falls when views that overlap only in part are pulled together, so it is no measure of accuracy.
class ChamferMetric {
 public:
  // Reads and indexes the frames, so that several calibrations can be measured.
  ChamferMetric(const Session& session, const ChamferSampling& sampling);

  // Takes a pose or none for each camera, and gives every pair: (0, 1), (0, 2), ... (1, 2), ...
  std::vector<PairDistance> measure(const std::vector<std::optional<Pose>>& mount_from_camera) const;

 private:
  struct View {
    Pose base_from_mount = Pose::Identity();
    CloudIndex cloud;
  };

  double keep_;
  std::vector<std::vector<View>> frames_;  // a view for each camera
};

}  // namespace rigfit
