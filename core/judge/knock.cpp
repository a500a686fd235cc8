#include "core/judge/knock.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/statistics.h"
#include "core/judge/track.h"
#include "core/search/depth/contest.h"
#include "core/search/depth/voting.h"
#include "core/search/depth/wrist_guesses.h"

namespace rigfit::surface {
namespace {

constexpr double kReach = 0.03;
constexpr double kFarReach = 0.06;
constexpr double kWorthALook = 0.03;  // the gain that one step predicts
constexpr double kLeastGain = 0.12;
constexpr double kPoorShare = 0.5;  // of the points that agree in a camera's better views

// A camera's pose for its views before `split`, and for the rest.
struct TwoPoses {
  std::size_t split = 1;
  std::array<Pose, 2> poses;
};

// By how much a step would lower the sum of squares.
double saving(const Pull& pull) { return -pull.gradient.dot(pull.step()); }

// Tests whether two poses explain a track better than one.
class KnockTest {
 public:
  KnockTest(Workspace& workspace, const RigState& state, const Track& track)
      : workspace_(workspace),
        state_(state),
        track_(track),
        views_(track.views),
        fitted_(*state.mount_from_camera[track.camera]) {}

  std::vector<Knock> find_knocks() const {
    const std::vector<Pull> pulls = pulls_of_views(fitted_, kReach);
    std::vector<Knock> knocks;
    for (const auto& guess : {split_by_pull(pulls), split_off_end(pulls, false), split_off_end(pulls, true)}) {
      if (const auto knock = guess ? confirm(*guess) : std::nullopt) knocks.push_back(*knock);
    }
    return knocks;
  }

 private:
  Contest contest(std::size_t first, std::size_t end) const {
    return {workspace_, state_,
            std::span(track_.comparisons).subspan(track_.firsts[first], track_.firsts[end] - track_.firsts[first])};
  }

  std::vector<Pull> pulls_of_views(const Pose& pose, double reach) const {
    const std::vector<Pull> each = contest(0, views_.size()).pulls(pose, reach);
    std::vector<Pull> pulls(views_.size());
    for (std::size_t view = 0; view < pulls.size(); ++view) {
      for (std::size_t i = track_.firsts[view]; i < track_.firsts[view + 1]; ++i) pulls[view] += each[i];
    }
    return pulls;
  }

  // After a small knock, the early and the late views pull different ways.
  std::optional<TwoPoses> split_by_pull(const std::vector<Pull>& pulls) const {
    std::vector<Pull> early = pulls;
    std::vector<Pull> late = pulls;
    for (std::size_t i = 1; i < pulls.size(); ++i) early[i] += early[i - 1];
    for (std::size_t i = pulls.size() - 1; i > 0; --i) late[i - 1] += late[i];
    std::size_t best = 1;
    const auto gain = [&](std::size_t split) {
      return saving(early[split - 1]) + saving(late[split]) - saving(late[0]);
    };
    for (std::size_t split = 2; split < pulls.size(); ++split) best = gain(split) > gain(best) ? split : best;
    if (gain(best) <= kWorthALook * std::min(early[best - 1].agreement.seen, late[best].agreement.seen))
      return std::nullopt;
    return TwoPoses{best,
                    {fitted_ * pose_from_step(early[best - 1].step()), fitted_ * pose_from_step(late[best].step())}};
  }

  // After a large one, the views at one end match too little to pull, and their pose has to be searched for.
  std::optional<TwoPoses> split_off_end(const std::vector<Pull>& pulls, bool last) const {
    std::vector<double> shares(pulls.size());
    std::ranges::transform(pulls, shares.begin(), [](const Pull& pull) { return pull.agreement.agreeing_share(); });
    const std::size_t end = last ? pulls.size() - 1 : 0;
    if (shares[end] >= kPoorShare * quantile(shares, 0.75)) return std::nullopt;
    std::vector<Pose> guesses = sideways_guesses(fitted_, 0.1);
    for (const double angle : {radians(5), radians(10)}) {
      for (const Matrix3& turn : rotations_around(Matrix3::Identity(), angle)) guesses.push_back(fitted_ * Pose(turn));
    }
    TwoPoses guess{.poses = {fitted_, fitted_}};
    guess.poses[int(last)] = contest(end, end + 1).run(guesses, kFarReach)[0].mount_from_camera;
    guess.split = best_split(guess.poses);
    return guess;
  }

  std::size_t best_split(const std::array<Pose, 2>& poses) const {
    const std::vector<Pull> early = pulls_of_views(poses[0], 0);
    const std::vector<Pull> late = pulls_of_views(poses[1], 0);
    std::vector<double> leads;  // of the early pose, over all views up to each
    for (std::size_t i = 0; i + 1 < views_.size(); ++i) {
      leads.push_back((i > 0 ? leads.back() : 0) + early[i].agreement.agreeing - late[i].agreement.agreeing);
    }
    return 1 + std::ranges::max_element(leads) - leads.begin();
  }

  void refine(TwoPoses& guess) const {
    guess.poses = {contest(0, guess.split).run({guess.poses[0]}, kReach)[0].mount_from_camera,
                   contest(guess.split, views_.size()).run({guess.poses[1]}, kReach)[0].mount_from_camera};
  }

  std::optional<Knock> confirm(TwoPoses guess) const {
    refine(guess);
    if (const std::size_t split = best_split(guess.poses); split != std::exchange(guess.split, split)) refine(guess);
    const std::vector<Pose> tried{guess.poses[0], guess.poses[1], fitted_};
    const std::vector<Candidate> early = contest(0, guess.split).score(tried);
    const std::vector<Candidate> late = contest(guess.split, views_.size()).score(tried);
    double one_pose = std::numeric_limits<double>::lowest();
    for (std::size_t i = 0; i < tried.size(); ++i) one_pose = std::max(one_pose, early[i].score() + late[i].score());
    const double smaller_part = std::max(std::min(early[0].agreement.seen, late[1].agreement.seen), 1.0);
    const Knock knock{track_.camera, frame_of(guess.split - 1), frame_of(guess.split),
                      guess.poses[0].inverse() * guess.poses[1],
                      (early[0].score() + late[1].score() - one_pose) / smaller_part};
    const std::array parts{std::pair(early[0].agreement, guess.split),
                           std::pair(late[1].agreement, views_.size() - guess.split)};
    const auto fitting = [&](const Standard& standard) {
      return std::ranges::count_if(parts, [&](const auto& part) { return standard.is_met(part.first, part.second); });
    };
    const bool both_fit = fitting(kPlausible) == 2 && fitting(kConvincing) > 0;
    const bool is_real = both_fit && knock.gain > kLeastGain && track_.resolves(*knock.step) && stands_out(guess);
    return is_real ? std::optional(knock) : std::nullopt;
  }

  // Real views each have an error of their own. The step between the two parts must be well above that.
  bool stands_out(const TwoPoses& guess) const {
    constexpr double kLeastRatio = 25;
    const std::array pulls{pulls_of_views(guess.poses[0], kReach), pulls_of_views(guess.poses[1], kReach)};
    std::array<Pull, 2> parts;
    double scatter = 0;
    for (std::size_t view = 0; view < views_.size(); ++view) {
      const Pull& own = pulls[int(view >= guess.split)][view];
      parts[int(view >= guess.split)] += own;
      scatter += saving(own);
    }
    const Vector6 step = step_of(guess.poses[0].inverse() * guess.poses[1]);
    const double signal = std::min(step.dot(parts[0].hessian * step), step.dot(parts[1].hessian * step));
    return views_.size() == 2 || signal * double(views_.size() - 2) >= kLeastRatio * scatter;
  }

  int frame_of(std::size_t index) const { return workspace_.problem().views[views_[index]].frame; }

  Workspace& workspace_;
  const RigState& state_;
  const Track& track_;
  const std::vector<int>& views_;
  Pose fitted_;
};

std::vector<Knock> knocks_on(Workspace& workspace, const RigState& state, const Track& track) {
  return track.views.size() > 1 ? KnockTest(workspace, state, track).find_knocks() : std::vector<Knock>();
}

// Whether the tool is still where it was, after a knock that would have moved it clearly.
bool refutes(Workspace& workspace, const RigState& state, const Track& tool, const Knock& knock) {
  if (tool.views.empty() || workspace.problem().views[tool.views.back()].frame < knock.first_after) return false;
  const std::vector<Pull> pulls =
      Contest(workspace, state, tool.comparisons).pulls(*state.mount_from_camera[tool.camera], 0);
  return tool.resolves(pose_from_step(step_of(*knock.step) / 2)) &&
         pulls.back().agreement.agreeing > kPoorShare * pulls.front().agreement.agreeing;
}

// The scene dates and measures a knock better, but a wrist camera's tool is surer of whether there was one.
std::vector<Knock> knocks_of(Workspace& workspace, const JointFit& fit, int camera) {
  std::vector<Knock> in_scene = knocks_on(workspace, fit.state, track_in_scene(workspace, fit, camera));
  const Track tool = track_on_tool(workspace, fit, camera);
  if (in_scene.empty()) return knocks_on(workspace, fit.state, tool);
  std::erase_if(in_scene, [&](const Knock& knock) { return refutes(workspace, fit.state, tool, knock); });
  return in_scene;
}

}  // namespace

std::optional<Knock> find_knock(Workspace& workspace, const JointFit& fit) {
  std::vector<std::vector<Knock>> knocks(fit.cameras.size());
  parallel_for(knocks.size(), [&](std::size_t camera) {
    if (fit.state.mount_from_camera[camera]) knocks[camera] = knocks_of(workspace, fit, int(camera));
  });
  const auto all = knocks | std::views::join;
  if (all.begin() == all.end()) return std::nullopt;
  return *std::ranges::max_element(all, {}, &Knock::gain);
}

std::optional<Knock> find_break(Workspace& workspace, int camera) {
  const Problem& problem = workspace.problem();
  const std::vector<int> views = problem.views_in_time(camera);
  if (problem.on_wrist(camera) || views.size() < 3) return std::nullopt;
  Comparer comparer(workspace, starting_state(problem));
  std::vector<Comparison> steps;
  for (std::size_t i = 1; i < views.size(); ++i)
    steps.push_back(comparer.compare({views[i - 1]}, comparer.searched(views[i])));
  std::vector<double> shares;
  for (const Pull& pull : Contest(workspace, comparer.known(), steps).pulls(Pose::Identity(), 0)) {
    shares.push_back(pull.agreement.agreeing_share());
  }
  const std::size_t worst = std::ranges::min_element(shares) - shares.begin();
  if (std::ranges::count_if(shares, [&](double share) { return kPoorShare * share <= shares[worst]; }) > 1)
    return std::nullopt;
  return Knock{camera, problem.views[views[worst]].frame, problem.views[views[worst + 1]].frame};
}

}  // namespace rigfit::surface
