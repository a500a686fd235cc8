#pragma once

#include "core/search/pictures/picture_guess.h"
#include "core/terms/pictures/outline_term.h"

namespace rigfit::pictures {

// A camera's pose, its delay, and its lens if that is hardly known.
Parameters parameters_at(const Subject& subject, const Guess& guess);

struct Approach {
  Parameters parameters;
  OutlineMatches matches;

  double fitting() const { return matches.moving.fitting + matches.resting.fitting / 2; }
};

// Draws the robot's outline onto its edges in these stills, from some centimetres away. It looks as far as it did for
// as long as the camera keeps moving.
Approach approach_outline(const Subject& subject, std::span<const Still* const> stills, Parameters start,
                          double vagueness = 1);

// A hand looks much the same from a little further round, where the rest of the robot does not. This approaches again
// from `angle` round it in so many ways, and keeps the place where most of the outline fits.
Approach circle_outline(const Subject& subject, std::span<const Still* const> stills, const Approach& from,
                        double angle, int ways);

}  // namespace rigfit::pictures
