#pragma once

#include "core/search/depth/search_types.h"

namespace rigfit::surface {

// All that the search for one camera may draw on. It borrows its arguments.
struct SearchContext {
  // The camera has views. It is compared with the others that `summaries` verifies, or takes on trust.
  SearchContext(const Workspace& workspace, const std::vector<SearchSummary>& summaries, int searched,
                const SearchRequest& its_request, const SearchOptions& search_options);

  const Problem& problem;
  const std::vector<SearchSummary>& so_far;
  const int camera;
  const SearchRequest& request;
  const SearchOptions& options;
  const std::optional<Pose>& start;
  const std::span<const int> views;  // the few that the search uses
  const Comparer comparer;

  bool allows(SearchStep step) const { return !request.ruled_out.contains(step); }
  bool has_partners() const { return !comparer.partners(views[0]).empty(); }

  // One for each view.
  std::vector<std::vector<Surfel>> robot_samples() const;
  std::vector<Comparison> compare_with_robot(const std::vector<std::vector<Surfel>>& robots) const;

  Ranker ranker(std::span<const Comparison> comparisons) const {
    return {comparer.workspace(), comparer.known(), comparisons};
  }
  SearchAttempt attempt(SearchStep step, std::span<const Comparison> comparisons, std::vector<Pose> proposals,
                        double reach) const;

  bool meets(const Threshold& threshold, const std::vector<Candidate>& ranked) const;
  bool is_about_as_good(const Candidate& other, const Candidate& best) const;

  // The best candidate, if it is plausible.
  std::optional<Location> select(SearchStep step, const std::vector<Candidate>& ranked) const;
};

}  // namespace rigfit::surface
