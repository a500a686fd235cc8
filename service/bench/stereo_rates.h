#pragma once

#include "core/io/json_output.h"
#include "service/bench/plan.h"

namespace rigfit::bench {

// A row for each device and kind of camera: how fast simulated pairs are matched, from memory.
Json time_stereo(const Plan& plan);

}  // namespace rigfit::bench
