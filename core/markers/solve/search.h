#pragma once

#include "core/markers/solve/joint_fit.h"

namespace rigfit::markers {

// The two orientations in the world that a sighting allows, mirrored about the line of sight.
std::array<Matrix3, 2> orientations_of(const Problem& problem, const Sighting& seen);

// Every distinct pose that explains the sightings about as well as the best, best first. Never empty.
std::vector<Candidate> search_poses(const Problem& problem);

}  // namespace rigfit::markers
