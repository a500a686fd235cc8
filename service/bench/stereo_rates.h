#pragma once

#include "service/bench/report.h"

namespace rigfit::bench {

// A row for each device and kind of camera: how fast simulated pairs of this width are matched, from memory.
Json time_stereo(const Plan& plan, int width);

}  // namespace rigfit::bench
