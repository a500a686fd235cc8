#include "core/depth/surface/contest.h"

#include <Eigen/Cholesky>
#include <algorithm>

#include "core/base/parallel.h"

namespace rigfit::surface {
namespace {

constexpr double kFinalReach = 0.012;
constexpr double kDamping = 0.002;     // of the translation's mean stiffness
constexpr double kDampingLever = 0.3;  // metres

struct Round {
  double reach_left;  // 1 at the starting reach and 0 at the final one
  int steps;
  std::size_t survivors;
  int block_stride;
};
constexpr std::array kRounds{Round{1, 3, 64, 2}, Round{0.7, 3, 8, 2}, Round{0.35, 4, 4, 1}, Round{0, 4, 4, 1}};

class Contest {
 public:
  Contest(Workspace& workspace, int camera, const std::vector<Comparison>& comparisons)
      : workspace_(workspace),
        camera_(camera),
        comparisons_(comparisons),
        state_(starting_state(workspace.problem())) {}

  // Scores every candidate where it stands, and moves it by one Gauss-Newton step.
  void step(std::vector<Candidate>& candidates, double reach, int block_stride) {
    std::vector<MatchTerm> terms(candidates.size() * comparisons_.size());
    parallel_for(candidates.size(), [&](std::size_t index) {
      for (std::size_t at = index * comparisons_.size(); const Comparison& pair : comparisons_) {
        MatchTerm& term = terms[at++] =
            workspace_.term(pair.cloud, pair.source, pair.target, relative(pair, candidates[index]), state_);
        term.reach = float(reach);
        term.block_stride = block_stride;
      }
    });
    const std::vector<float> sums = workspace_.sum(terms, kPoseColumns);
    parallel_for(candidates.size(), [&](std::size_t index) {
      move(candidates[index], &sums[index * comparisons_.size() * sums_size(kPoseColumns)]);
    });
  }

 private:
  bool is_searched(std::optional<int> view) const {
    return view && workspace_.problem().views[*view].camera == camera_;
  }

  Pose relative(const Comparison& pair, const Candidate& candidate) const {
    const auto placed = [&](const Pose& pose, std::optional<int> view) {
      return is_searched(view) ? pose * candidate.mount_from_camera : pose;
    };
    return placed(pair.base_from_target, pair.target).inverse() * placed(pair.base_from_source, pair.source);
  }

  void move(Candidate& candidate, const float* sums) const {
    candidate.agreement = {};
    Matrix6 hessian = Matrix6::Zero();
    Vector6 gradient = Vector6::Zero();
    Products products;
    for (const Comparison& pair : comparisons_) {
      candidate.agreement.add(sums);
      unpack_products(sums, kPoseColumns, products);
      sums += sums_size(kPoseColumns);
      Matrix6 chain = is_searched(pair.source) ? adjoint(relative(pair, candidate)) : Matrix6::Zero();
      if (is_searched(pair.target)) chain -= Matrix6::Identity();
      hessian += chain.transpose() * products.topLeftCorner<6, 6>() * chain;
      gradient += chain.transpose() * products.col(kResidualColumn).head<6>();
    }
    const double damping = kDamping * hessian.diagonal().head<3>().mean() + 1;
    hessian.diagonal().head<3>().array() += damping;
    hessian.diagonal().tail<3>().array() += damping * kDampingLever * kDampingLever;
    candidate.mount_from_camera = candidate.mount_from_camera * pose_from_step(-hessian.llt().solve(gradient));
  }

  Workspace& workspace_;
  int camera_;
  const std::vector<Comparison>& comparisons_;
  RigState state_;
};

std::vector<Candidate> best_distinct(std::vector<Candidate> candidates, std::size_t count, double reach) {
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);
  std::vector<Candidate> kept;
  for (const Candidate& candidate : candidates) {
    const bool repeats = std::ranges::any_of(kept, [&](const Candidate& better) {
      const PoseGap gap = gap_between(better.mount_from_camera, candidate.mount_from_camera);
      return gap.distance + kDampingLever * gap.angle < reach / 2;
    });
    if (!repeats && kept.size() < count) kept.push_back(candidate);
  }
  return kept;
}

}  // namespace

std::vector<Candidate> run_contest(Workspace& workspace, int camera, const std::vector<Comparison>& comparisons,
                                   const std::vector<Pose>& guesses, double reach) {
  std::vector<Candidate> candidates(guesses.size());
  std::ranges::transform(guesses, candidates.begin(), [](const Pose& guess) { return Candidate{guess}; });
  Contest contest(workspace, camera, comparisons);
  for (const Round& round : kRounds) {
    const double now = kFinalReach * std::pow(reach / kFinalReach, round.reach_left);
    for (int step = 0; step < round.steps; ++step) contest.step(candidates, now, round.block_stride);
    candidates = best_distinct(std::move(candidates), round.survivors, now);
  }
  return candidates;
}

}  // namespace rigfit::surface
