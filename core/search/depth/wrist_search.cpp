#include "core/search/depth/wrist_search.h"

#include <algorithm>

#include "core/search/depth/robot_sample.h"
#include "core/search/depth/wrist_guesses.h"

namespace rigfit::surface {
namespace {

constexpr double kReach = 0.04;
constexpr double kLostReach = 0.16;
constexpr double kSelfCalibrating = radians(10);  // a wrist that turns this much finds its mount from its own views

void compare_with_scene(Comparer& comparer, std::span<const int> views, std::vector<Comparison>& comparisons) {
  for (std::size_t i = 0; i < views.size(); ++i) {
    const Side own = comparer.searched(views[i]);
    for (const int partner : comparer.partners(views[i]))
      comparisons.push_back(comparer.compare(own, comparer.placed(partner)));
    if (views.size() > 1)
      comparisons.push_back(comparer.compare(own, comparer.searched(views[(i + 1) % views.size()])));
  }
}

bool turns_enough(const Comparer& comparer, std::span<const int> views) {
  const Pose first = comparer.searched(views[0]).base_from_side;
  return std::ranges::any_of(views, [&](int view) {
    return gap_between(first, comparer.searched(view).base_from_side).angle >= kSelfCalibrating;
  });
}

std::vector<Candidate> try_near_start(const SearchBoard& board, int camera, const Contest& contest) {
  const Problem& problem = board.problem();
  const std::optional<Pose>& start = problem.cameras[camera].start;
  if (!start) return {};
  std::vector<Pose> guesses = sideways_guesses(*start, problem.priors(camera).start.distance);
  const std::optional<Pose> mount = modelled_mount(problem, camera);
  if (mount && board.may_be_anywhere(camera)) guesses.push_back(*mount);
  return contest.run(guesses, kReach);
}

std::vector<Candidate> try_every_mount(const SearchBoard& board, int camera, const Contest& contest) {
  const Problem& problem = board.problem();
  std::vector<Candidate> rough = contest.run(mounts_from_views(problem, board.views_of(camera)), kLostReach);
  if (const auto mount = modelled_mount(problem, camera)) rough.insert(rough.begin(), {*mount});
  std::vector<Pose> guesses;
  for (const Candidate& candidate : rough) {
    std::ranges::copy(sideways_guesses(candidate.mount_from_camera, problem.priors(camera).start.distance),
                      std::back_inserter(guesses));
  }
  return contest.run(guesses, kReach);
}

}  // namespace

void find_wrist(SearchBoard& board, int camera, std::optional<Retry> retry) {
  const std::span<const int> views = board.views_of(camera);
  const bool on_gripper = retry == Retry::on_gripper;
  std::vector<Comparison> comparisons;
  if (on_gripper) comparisons = board.compare_with_robot(camera, sample_robot(board.problem(), views, 0));
  if (on_gripper && comparisons.empty()) return;
  compare_with_scene(board.comparer(), views, comparisons);

  const Contest contest = board.contest(comparisons);
  const bool anywhere = board.may_be_anywhere(camera);
  std::vector<Candidate> ranked;
  if (retry != Retry::every_mount) ranked = try_near_start(board, camera, contest);
  if (anywhere && !board.meets(kPlausible, camera, ranked)) ranked = try_every_mount(board, camera, contest);
  board.accept(camera, ranked, anywhere);

  Sighting found = board.sightings()[camera];
  found.on_robot = on_gripper && found.mount_from_camera;
  found.verified = found.verified && (board.has_partners(camera) || turns_enough(board.comparer(), views));
  board.record(camera, found);
}

}  // namespace rigfit::surface
