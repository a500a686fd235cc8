#include "core/markers/solve/adjust.h"

#include <ceres/cost_function.h>
#include <ceres/evaluation_callback.h>
#include <ceres/loss_function.h>
#include <ceres/ordered_groups.h>
#include <ceres/problem.h>
#include <ceres/solver.h>

#include <complex>

#include "core/markers/solve/search.h"

namespace rigfit::markers {
namespace {

constexpr int kMaxIterations = 60;
constexpr double kSettledCost = 0.5;  // of chi-squared: less than any decision turns on

// Works out the kinematics once for all sightings.
class SharedBundle : public ceres::EvaluationCallback {
 public:
  SharedBundle(const Problem& problem, const Unknowns& at) : bundle(problem, at), at_(at) {}

  void PrepareForEvaluation(bool /*evaluate_jacobians*/, bool new_evaluation_point) override {
    if (new_evaluation_point) bundle.update(at_);
  }

  Bundle bundle;

 private:
  const Unknowns& at_;
};

// The board's sightings leave out the joints, which do not move them.
class SightingCost : public ceres::CostFunction {
 public:
  SightingCost(const Bundle& bundle, const Sighting& seen, int joints) : bundle_(bundle), seen_(seen) {
    set_num_residuals(kResiduals);
    *mutable_parameter_block_sizes() = {kCameraTerms, kMarkerTerms};
    if (joints > 0) mutable_parameter_block_sizes()->push_back(joints);
  }

  bool Evaluate(const double* const* /*parameters*/, double* residuals, double** jacobians) const override {
    Derivatives derivatives;
    if (jacobians)
      derivatives = {parameter_block_sizes().size() > 2 ? jacobians[2] : nullptr, jacobians[0], jacobians[1]};
    Residuals::Map(residuals) = bundle_.residuals(seen_, derivatives);
    return true;
  }

 private:
  const Bundle& bundle_;
  const Sighting& seen_;
};

// Holds each term near zero. Ceres's NormalPrior would free a vector of ours, which Eigen may have allocated otherwise.
class Prior : public ceres::CostFunction {
 public:
  explicit Prior(Eigen::VectorXd stiffness) : stiffness_(std::move(stiffness)) {
    set_num_residuals(int(stiffness_.size()));
    *mutable_parameter_block_sizes() = {num_residuals()};
  }

  bool Evaluate(const double* const* parameters, double* residuals, double** jacobians) const override {
    const Eigen::Index size = stiffness_.size();
    Eigen::VectorXd::Map(residuals, size) = stiffness_.cwiseProduct(Eigen::VectorXd::Map(parameters[0], size));
    if (jacobians && jacobians[0]) Eigen::MatrixXd::Map(jacobians[0], size, size) = stiffness_.asDiagonal();
    return true;
  }

 private:
  Eigen::VectorXd stiffness_;
};

class StopWhenSettled : public ceres::IterationCallback {
 public:
  explicit StopWhenSettled(double cost) : cost_(cost) {}

  ceres::CallbackReturnType operator()(const ceres::IterationSummary& summary) override {
    const bool settled = summary.iteration > 0 && summary.step_is_successful && summary.cost_change < cost_;
    return settled ? ceres::SOLVER_TERMINATE_SUCCESSFULLY : ceres::SOLVER_CONTINUE;
  }

 private:
  double cost_;
};

}  // namespace

Unknowns start_from(const Problem& problem, const Values& joints) {
  Unknowns start{joints, std::vector<CameraTerms>(problem.views.size(), CameraTerms::Zero()),
                 std::vector<MarkerTerms>(problem.robot.markers.size(), MarkerTerms::Zero())};
  const std::vector<Pose> links = problem.tree.link_poses<double>(joints);
  std::vector<std::complex<double>> spins(start.markers.size());
  for (const Sighting& seen : problem.sightings) {
    const Marker& marker = problem.robot.markers[seen.marker];
    if (marker.spin_known) continue;
    const Matrix3 marker_from_world = (links[problem.link_of(seen)] * marker.link_from_marker).linear().transpose();
    const auto [first, second] = orientations_of(problem, seen);
    const Matrix3 turn =
        marker_from_world * (marker_from_world.row(2).dot(first.col(2) - second.col(2)) > 0 ? first : second);
    spins[seen.marker] += std::complex(turn(0, 0) + turn(1, 1), turn(1, 0) - turn(0, 1));
    start.markers[seen.marker][kSpin] = std::arg(spins[seen.marker]);
  }
  return start;
}

Fit adjust(const Problem& problem, Unknowns start, const Tolerances& tolerances) {
  SharedBundle shared(problem, start);
  ceres::CauchyLoss loss(kLossScale * tolerances.noise_px);
  ceres::Problem::Options ownership;
  ownership.loss_function_ownership = ceres::DO_NOT_TAKE_OWNERSHIP;
  ownership.evaluation_callback = &shared;
  ceres::Problem terms(ownership);
  ceres::Solver::Options options;
  options.linear_solver_ordering = std::make_shared<ceres::ParameterBlockOrdering>();

  // Residuals stay in pixels, so the priors are scaled by the noise instead.
  const auto with_prior = [&](double* block, const Eigen::VectorXd& sigma, int group) {
    if (terms.HasParameterBlock(block)) return block;
    terms.AddResidualBlock(new Prior(tolerances.noise_px * sigma.cwiseInverse()), nullptr, block);
    options.linear_solver_ordering->AddElementToGroup(block, group);
    return block;
  };
  const int marker_group = start.eliminates_cameras() ? 1 : 0;
  for (const Sighting& seen : problem.sightings) {
    std::vector blocks{
        with_prior(start.cameras[seen.view].data(), tolerances.sigma.cameras[seen.view], 1 - marker_group),
        with_prior(start.markers[seen.marker].data(), tolerances.sigma.markers[seen.marker], marker_group)};
    const int joints = problem.on_board(seen.marker) ? 0 : int(start.joints.size());
    if (joints > 0) blocks.push_back(start.joints.data());
    terms.AddResidualBlock(new SightingCost(shared.bundle, seen, joints), &loss, blocks);
  }
  // Ceres orders a group by address. The joints get a group of their own, so that no sum depends on the allocator.
  if (terms.HasParameterBlock(start.joints.data()))
    options.linear_solver_ordering->AddElementToGroup(start.joints.data(), 2);

  const double cost_per_chi_squared = tolerances.noise_px * tolerances.noise_px / 2;
  StopWhenSettled stop(kSettledCost * cost_per_chi_squared);
  options.callbacks = {&stop};
  options.update_state_every_iteration = true;
  options.linear_solver_type = ceres::DENSE_SCHUR;
  options.max_num_iterations = kMaxIterations;
  options.initial_trust_region_radius = 1e7;
  options.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &terms, &summary);
  return {start, summary.IsSolutionUsable() ? summary.final_cost / cost_per_chi_squared : HUGE_VAL};
}

}  // namespace rigfit::markers
