#pragma once

#include "core/search/pictures/picture_guess.h"
#include "core/terms/pictures/outline_term.h"

namespace rigfit::pictures {

// A camera's pose, its delay, and its lens if that is hardly known.
Parameters parameters_at(const Subject& subject, const Guess& guess);

struct Approach {
  Parameters parameters;
  OutlineMatch match;
};

// Draws the robot's outline onto its edges in these stills, from some centimetres away. It looks as far as it did for
// as long as the camera keeps moving.
Approach approach_outline(const Subject& subject, std::span<const Still* const> stills, Parameters start,
                          double vagueness = 1);

}  // namespace rigfit::pictures
