#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/depth/result.h"
#include "core/depth/settings.h"

namespace rigfit {

// How well two cameras' views agree. `second` may also be the first again, for a wrist camera's different frames, or
// "robot".
struct PairMeasurement {
  std::string first;
  std::string second;
  std::optional<double> chamfer;  // metres; only between two cameras
  Overlap overlap;
};

struct Measurement {
  std::vector<PairMeasurement> before;  // under the stored poses
  std::vector<PairMeasurement> after;   // the same pairs under the calibration; empty without one
};

// The Chamfer metric takes the raw depth, as published, with the calibration's lenses. The overlap also takes its depth
// corrections and time offsets.
Measurement measure_session(const Session& session, const Settings& settings,
                            const std::optional<Calibration>& calibration);

}  // namespace rigfit
