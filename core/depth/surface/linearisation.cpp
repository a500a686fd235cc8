#include "core/depth/surface/linearisation.h"

#include <numeric>

#include "core/base/parallel.h"

namespace rigfit::surface {
namespace {

constexpr double kTimeStep = 1e-4;  // seconds, for the robot's velocity

}  // namespace

Linearisation::Linearisation(Workspace& workspace, const std::vector<Pairing>& pairings, const Unknowns& unknowns,
                             const Matching& matching)
    : chains_(pairings.size()), size_(unknowns.size()), weight_(workspace.problem().settings.independent_share) {
  const Problem& problem = workspace.problem();
  std::vector<Placement> now;
  std::vector<Placement> later;
  parallel_invoke([&] { now = place_views(problem, unknowns.state()); },
                  [&] { later = place_views(problem, unknowns.state(), kTimeStep); });
  std::vector<MatchTerm> terms(pairings.size());
  parallel_for(pairings.size(), [&](std::size_t index) {
    const Pairing& pairing = pairings[index];
    const View& target = problem.views[pairing.target];
    const View& source = problem.views[pairing.source.value_or(pairing.target)];
    Pose relative = target_from_source(pairing, now);
    Pose target_from_moved = relative;
    Chain& chain = chains_[index];
    chain.derivative.col(12) = step_of(target_from_source(pairing, later) * relative.inverse()) / kTimeStep;
    if (!pairing.source) {
      const Placement& placement = now[pairing.target];
      target_from_moved =
          placement.base_from_camera.inverse() * unknowns.base_from_part(pairing.link, placement.posture);
      relative = target_from_moved * unknowns.part_offset(pairing.link) * target_from_moved.inverse() * relative;
    }
    chain.derivative.leftCols<6>() = -Matrix6::Identity();
    chain.derivative.middleCols<6>(6) = adjoint(target_from_moved);
    const auto number = [&](int at, int count, int first) {
      std::iota(&chain.unknowns[at], &chain.unknowns[at] + count, first);
    };
    number(0, 6, Unknowns::pose_index(target.camera));
    number(6, 6, pairing.source ? Unknowns::pose_index(source.camera) : unknowns.part_index(pairing.link));
    number(12, 1, unknowns.time_index());
    number(kGeometric, kDepthTerms, unknowns.depth_index(target.camera));
    number(kGeometric + kDepthTerms, kDepthTerms,
           pairing.source ? unknowns.depth_index(source.camera) : unknowns.swell_index(pairing.link));
    chain.frames = {source.frame, target.frame};
    chain.columns = pairing.source ? kAllColumns : kModelColumns;

    MatchTerm& term = terms[index] =
        workspace.term(pairing.cloud, pairing.source, pairing.target, relative, unknowns.state());
    if (!pairing.source) term.swell = float(unknowns.swell(pairing.link));
    term.noise = float(matching.noise[index]);
    term.reach = float(matching.reach);
    term.block_stride = matching.block_stride;
    term.normal_noise = matching.normal_noise;
    term.columns = chain.columns;
    if (matching.normal_noise && !pairing.source) term.source = {};  // a model's normals have none
  });
  weight_ *= matching.block_stride;
  sums_ = workspace.sum(terms, kAllColumns);
}

void Linearisation::add(std::size_t pairing, NormalEquations& equations) const {
  const Chain& chain = chains_[pairing];
  Products products;
  unpack_products(sums(pairing), chain.columns, products);
  const int depth_terms = chain.columns - kPoseColumns;
  const int count = kGeometric + depth_terms;

  // The products by the chain's unknowns on one side, and by the rows' columns on the other.
  Eigen::Matrix<double, kGeometric + 2 * kDepthTerms, kAllColumns> half;
  const Eigen::Matrix<double, kGeometric, 6> transposed = chain.derivative.transpose();
  for (int column = 0; column < chain.columns; ++column) {
    half.col(column).head<kGeometric>() = transposed * products.col(column).head<6>();
    half.col(column).segment(kGeometric, depth_terms) = products.col(column).segment(kPoseColumns, depth_terms);
  }
  const auto add_column = [&](const double* values, double* to) {
    for (int a = 0; a < count; ++a) to[chain.unknowns[a]] += values[a];
  };
  Eigen::Matrix<double, kGeometric + 2 * kDepthTerms, 1> mixed;
  for (int b = 0; b < count; ++b) {
    if (b < kGeometric) mixed.head(count) = half.topLeftCorner(count, 6).lazyProduct(chain.derivative.col(b));
    add_column(b < kGeometric ? mixed.data() : &half(0, kPoseColumns + b - kGeometric),
               &equations.hessian(0, chain.unknowns[b]));
  }
  add_column(&half(0, kResidualColumn), equations.gradient.data());
}

NormalEquations Linearisation::equations(std::optional<int> without_frame) const {
  // A fixed number of shares, added in order, keeps the sum the same for any number of threads.
  constexpr std::size_t kShares = 4;
  std::array<NormalEquations, kShares> shares;
  parallel_for(kShares, [&](std::size_t share) {
    shares[share] = {Eigen::MatrixXd::Zero(size_, size_), Eigen::VectorXd::Zero(size_)};
    for (std::size_t pairing = share; pairing < chains_.size(); pairing += kShares) {
      const auto [first, second] = chains_[pairing].frames;
      if (sums(pairing)[kAgreeing] > 0 && first != without_frame && second != without_frame)
        add(pairing, shares[share]);
    }
  });
  for (std::size_t share = 1; share < kShares; ++share) {
    shares[0].hessian += shares[share].hessian;
    shares[0].gradient += shares[share].gradient;
  }
  shares[0].hessian *= weight_;
  shares[0].gradient *= weight_;
  return std::move(shares[0]);
}

}  // namespace rigfit::surface
