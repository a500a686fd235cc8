#pragma once

#include "core/search/depth/contest.h"
#include "core/search/depth/search.h"

namespace rigfit::surface {

// What the searches for all cameras share: those that have been found, for the others to be compared with.
class SearchBoard {
 public:
  SearchBoard(Workspace& workspace, std::vector<Scope> scopes, std::vector<Sighting> sightings);

  const Problem& problem() const { return workspace_.problem(); }
  const std::vector<Sighting>& sightings() const { return sightings_; }
  Comparer& comparer() { return comparer_; }

  std::vector<int> unverified(Mount mount) const;
  bool may_be_anywhere(int camera) const { return scopes_[camera] == Scope::anywhere || must_look_everywhere(camera); }
  bool must_look_everywhere(int camera) const { return scopes_[camera] == Scope::everywhere; }
  bool has_partners(int camera) const;

  // The few of a camera's views that the search uses.
  std::span<const int> views_of(int camera) const;

  // `robots` has a sample of the robot for each of those views.
  std::vector<Comparison> compare_with_robot(int camera, const std::vector<std::vector<Surfel>>& robots);

  Contest contest(std::span<const Comparison> comparisons) const {
    return {workspace_, comparer_.known(), comparisons};
  }
  bool meets(const Standard& standard, int camera, const std::vector<Candidate>& ranked) const;

  // Takes the best candidate, if it is plausible. `from_afar` says that the search went beyond the camera's start.
  void accept(int camera, const std::vector<Candidate>& ranked, bool from_afar);

  // Others are compared with a camera only if it is verified.
  void record(int camera, const Sighting& sighting);

  // Takes a camera's stored pose on trust, to fit the others to.
  void anchor(int camera);

 private:
  Workspace& workspace_;
  std::vector<Scope> scopes_;
  std::vector<Sighting> sightings_;
  Comparer comparer_;
};

}  // namespace rigfit::surface
