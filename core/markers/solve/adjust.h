#pragma once

#include "core/markers/solve/bundle.h"

namespace rigfit::markers {

struct Fit {
  Unknowns at;
  double cost = 0;  // chi-squared, priors included
};

// No corrections, but for the spins that robot.json leaves open: those come from the sightings.
Unknowns start_from(const Problem& problem, const Values& joints);

// Minimises the corners' pixel errors over joints, cameras and the markers' placements.
Fit adjust(const Problem& problem, Unknowns start, const Tolerances& tolerances);

}  // namespace rigfit::markers
