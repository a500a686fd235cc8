// Semi-global matching (Hirschmüller) of census words along four paths. A cell's candidates lie in slots, in the order
// of the right eye's columns: slot 0 has the largest disparity, and the last slot has none.

// A path's cost stays within 24 + kJump, so the four add up in a byte.
constexpr int kSlide = 8;    // for a change of disparity by one
constexpr int kJump = 36;    // for any larger change
constexpr int kOutside = 8;  // beyond the right eye's picture; low, so that such cells need no false match
constexpr int kNoSlot = 127;
constexpr int kWorstTotal = 255;
constexpr int kLeadPercent = 10;  // by which the winner must beat every slot but its neighbours

RIGFIT_POINT int right_column(int x, int slot, int disparities) { return x - (disparities - 1 - slot); }

template <class T>
RIGFIT_POINT T matching_cost(const T (&left)[kCensusBytes], const T (&right)[kCensusBytes]) {
  return differing_bits(left[0], right[0]) + differing_bits(left[1], right[1]) + differing_bits(left[2], right[2]);
}

// From the path's costs at the previous cell: for the same slot, the two beside it, and the least of all.
template <class T>
RIGFIT_POINT T path_cost(T matching, T same, T before, T after, T least) {
  return matching + smaller(smaller(same, smaller(before, after) + T(kSlide)) - least, T(kJump));
}

// The first slot with a cell's least total cost.
struct Winner {
  int slot = 0;
  int total = 0;
  int before = 0;
  int after = 0;
  int rival = 0;  // the least total that is further than one slot away
};

// To a fraction of a cell, or 0 if the winner is not clear.
RIGFIT_POINT float clear_disparity(const Winner& winner, int x, int disparities) {
  const bool in_range = winner.slot > 0 && winner.slot < disparities - 1;
  if (!in_range || right_column(x, winner.slot, disparities) < 0) return 0;
  if (100 * winner.rival <= (100 + kLeadPercent) * winner.total) return 0;
  const int rise = (winner.before > winner.after ? winner.before : winner.after) - winner.total;
  return float(disparities - 1 - winner.slot) + float(winner.after - winner.before) / float(2 * rise);
}

// `right_slot` is that of the best match of the right eye's cell that the winner chose.
RIGFIT_POINT bool eyes_agree(int slot, int right_slot) { return slot - right_slot <= 1 && right_slot - slot <= 1; }
