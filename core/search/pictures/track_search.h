#pragma once

#include <vector>

#include "core/search/pictures/picture_guess.h"
#include "core/terms/pictures/track_term.h"

namespace rigfit::pictures {

// Poses from which some tracked point would lie on the robot. `upright` cameras have a level horizon, give or take.
std::vector<Guess> propose_fixed(const TrackTerm& term, bool upright);

// Mounts at the wrist, turned every way.
std::vector<Guess> propose_wrist(const Footage& footage);

// Refines the guesses side by side on the tracks, dropping the worse ones as it goes. Returns a few that end in
// different places, best first, each scored by the share of the tracks that it explains.
std::vector<Guess> rank_by_tracks(const TrackTerm& term, std::vector<Guess> guesses);

}  // namespace rigfit::pictures
