#pragma once

#include <memory>

#include "core/search/pictures/picture_search.h"
#include "core/terms/pictures/track_term.h"

namespace rigfit::pictures {

constexpr double kFarFocalDoubt = 0.1;  // of a given focal length that has proved wrong

// One camera fitted to its own pictures, with terms that are then ready to join the others'.
struct PictureFit {
  Parameters parameters;
  Block lens;                            // with the prior that its focal length has earned
  std::shared_ptr<TrackTerm> tracks;     // null where it has none
  std::shared_ptr<OutlineTerm> outline;  // null where the robot was not found in its pictures
  OutlineMatches matches;
  std::optional<LensDoubt> wrong_lens;  // where a given lens is too far off to be refined
};

PictureFit fit_pictures(const Subject& subject, const Candidate& found);

// The prior of a lens of which the pictures have said nothing.
Block lens_prior(const Subject& subject);

// A given focal length is nearly always right, and now and then some percent off. This is the one Gaussian's sigma that
// stands for both, once the data alone has put the error at `measured`, give or take `sigma`.
double focal_prior(double usual_error, double measured, double sigma);

}  // namespace rigfit::pictures
