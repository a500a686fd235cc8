#include "core/search/depth/search_board.h"

#include <algorithm>

namespace rigfit::surface {
namespace {

constexpr std::size_t kSearchViews = 6;

// A distinctly different pose that fits about as well as the best.
std::optional<Pose> rival_among(const std::vector<Candidate>& ranked) {
  constexpr PoseGap kDistinct{0.03, radians(3)};
  const Candidate& best = ranked[0];
  for (const Candidate& other : ranked) {
    const PoseGap gap = gap_between(best.mount_from_camera, other.mount_from_camera);
    const bool about_as_good = other.score() >= best.score() - 0.1 * std::abs(best.score());
    if (about_as_good && (gap.distance > kDistinct.distance || gap.angle > kDistinct.angle))
      return other.mount_from_camera;
  }
  return std::nullopt;
}

}  // namespace

SearchBoard::SearchBoard(Workspace& workspace, std::vector<Scope> scopes, std::vector<Sighting> sightings)
    : workspace_(workspace),
      scopes_(std::move(scopes)),
      sightings_(std::move(sightings)),
      comparer_(workspace, starting_state(workspace.problem())) {
  for (int camera = 0; camera < int(sightings_.size()); ++camera) record(camera, sightings_[camera]);
}

std::vector<int> SearchBoard::unverified(Mount mount) const {
  std::vector<int> cameras;
  for (int camera = 0; camera < int(sightings_.size()); ++camera) {
    const bool alive = !problem().views_of[camera].empty() && scopes_[camera] != Scope::nowhere;
    if (alive && problem().cameras[camera].mount == mount && !sightings_[camera].verified) cameras.push_back(camera);
  }
  return cameras;
}

bool SearchBoard::has_partners(int camera) const { return !comparer_.partners(views_of(camera)[0]).empty(); }

std::span<const int> SearchBoard::views_of(int camera) const {
  const std::vector<int>& all = problem().views_of[camera];
  return std::span(all).first(std::min(all.size(), kSearchViews));
}

std::vector<Comparison> SearchBoard::compare_with_robot(int camera, const std::vector<std::vector<Surfel>>& robots) {
  std::vector<Comparison> comparisons;
  for (std::size_t i = 0; i < robots.size(); ++i) {
    if (!robots[i].empty()) comparisons.push_back(comparer_.compare_with_robot(robots[i], views_of(camera)[i]));
  }
  return comparisons;
}

bool SearchBoard::meets(const Standard& standard, int camera, const std::vector<Candidate>& ranked) const {
  return !ranked.empty() && standard.is_met(ranked[0].agreement, views_of(camera).size());
}

void SearchBoard::accept(int camera, const std::vector<Candidate>& ranked, bool from_afar) {
  if (!meets(kPlausible, camera, ranked)) return;
  const Pose& best = ranked[0].mount_from_camera;
  record(camera, {.mount_from_camera = best,
                  .verified = true,
                  .on_robot = !problem().on_wrist(camera),
                  .rival = rival_among(ranked),
                  .far = from_afar && !problem().is_near(camera, problem().cameras[camera].start, best)});
}

void SearchBoard::record(int camera, const Sighting& sighting) {
  sightings_[camera] = sighting;
  comparer_.place(camera, sighting.verified ? sighting.mount_from_camera : std::nullopt);
}

void SearchBoard::anchor(int camera) {
  sightings_[camera].mount_from_camera = problem().cameras[camera].start;
  comparer_.place(camera, problem().cameras[camera].start);
}

}  // namespace rigfit::surface
