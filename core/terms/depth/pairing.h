#pragma once

#include <vector>

#include "core/fit/placement.h"
#include "core/terms/depth/workspace.h"

namespace rigfit::surface {

// A link's surface or one view's scene points, to be matched in another view.
struct Pairing {
  CloudData cloud;
  std::optional<int> source;  // a view
  int link = -1;              // where there is no source view
  int target = 0;
};

// The source's camera, or kRobot, and the target's.
constexpr int kRobot = -1;
std::pair<int, int> cameras_of(const Problem& problem, const Pairing& pairing);

// The views of the cameras that have a pose, as some parameters place them. It borrows those.
class PlacedViews {
 public:
  PlacedViews(const Workspace& workspace, const Parameters& parameters);

  const Problem& problem() const { return workspace_.problem(); }
  const Parameters& parameters() const { return parameters_; }
  bool fits_lens(int view) const { return state_.lenses[problem().views[view].camera].has_value(); }
  const Placement& operator[](int view) const { return *placements_[view]; }

  MatchTerm term(const Pairing& pairing) const;

 private:
  const Workspace& workspace_;
  const Parameters& parameters_;
  RigState state_;
  std::vector<std::optional<Placement>> placements_;
};

// Every link against the views of the cameras in `sees_robot`; each view against other cameras' at the same time; and
// each wrist view against others of its own. The robot is masked out of the scene points, as `parameters` place it.
std::vector<Pairing> pair_views(const Workspace& workspace, const Parameters& parameters,
                                const std::vector<bool>& sees_robot);

}  // namespace rigfit::surface
