#pragma once

#include <array>
#include <cstdint>

#include "core/chamfer/problem.h"

namespace rigfit::chamfer {

// Two fixed cameras and one on a wrist, with that many points each in every frame, all on one hilly patch of ground.
// Each start is about 20 mm and 1 degree off. It is made in no time, for checks that cannot wait for a simulation.
Problem sample_problem(std::array<int, 3> points, int frames, std::uint64_t seed);

}  // namespace rigfit::chamfer
