#include "core/depth/surface/uncertainty.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "core/base/parallel.h"

namespace rigfit::surface {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double kFreeShare = 0.7;     // of a direction's stiffness that may be false or the prior's
constexpr double kLeastLearnt = 0.05;  // of a prior's variance; less than that is lost in the sums' own errors
constexpr double kHoldWeight = 1e8;    // times the prior's

// The true stiffness that is left in a direction drags other cameras along a little. They are not free for that.
VectorXd without_bystanders(VectorXd direction, double doubtful_share) {
  constexpr double kLever = 0.5;  // metres
  VectorXd sizes(direction.size() / 6);
  for (int camera = 0; camera < sizes.size(); ++camera) {
    sizes[camera] = direction.segment<3>(6 * camera).norm() + kLever * direction.segment<3>(6 * camera + 3).norm();
  }
  for (int camera = 0; camera < sizes.size(); ++camera) {
    if (sizes[camera] < 2 * (1 - doubtful_share) * sizes.maxCoeff()) direction.segment<6>(6 * camera).setZero();
  }
  return direction;
}

// Gram-Schmidt in the measure of the priors.
void add_free_direction(FreeDirections& free, VectorXd direction, const VectorXd& weights) {
  direction -= free * (free.transpose() * direction.cwiseProduct(weights));
  free.conservativeResize(Eigen::NoChange, free.cols() + 1);
  free.rightCols<1>() = direction / std::sqrt(direction.dot(direction.cwiseProduct(weights)));
}

// The squares of the links' shifts, over how many of them the depth has really measured. A link counts for less if it
// is so far off that its prior has given way.
double arm_misfit(const Unknowns& unknowns, const Eigen::ArrayXd& learnt_variance) {
  const VectorXd deviation = unknowns.deviation();
  double squares = 0;
  double measured = 0;
  double firmest = 0;
  for (const int at : unknowns.arm_shift_indices()) {
    const double weight = unknowns.prior_weights()[at];
    squares += weight * deviation[at] * deviation[at];
    measured += weight * learnt_variance[at];
    firmest = std::max(firmest, weight);
  }
  return measured > 0 ? std::sqrt(squares / (firmest * measured)) : 0;
}

}  // namespace

VectorXd solve_step(NormalEquations equations, const Unknowns& unknowns, const FreeDirections& free) {
  const VectorXd deviation = unknowns.deviation();
  equations.hessian.diagonal() += unknowns.prior_weights();
  equations.gradient += unknowns.prior_weights().cwiseProduct(deviation);
  const int poses = unknowns.pose_count();
  for (const auto& direction : free.colwise()) {
    const VectorXd measure = direction.cwiseProduct(unknowns.prior_weights().head(poses));
    equations.hessian.topLeftCorner(poses, poses) += kHoldWeight * measure * measure.transpose();
    equations.gradient.head(poses) += kHoldWeight * measure.dot(deviation.head(poses)) * measure;
  }
  return -equations.hessian.ldlt().solve(equations.gradient);
}

PoseUncertainty pose_uncertainty(const NormalEquations& equations, const NormalEquations& noise,
                                 const Unknowns& unknowns) {
  const int poses = unknowns.pose_count();
  const VectorXd weights = unknowns.prior_weights().head(poses);
  MatrixXd stiffness = equations.hessian;
  stiffness.diagonal() += unknowns.prior_weights();
  MatrixXd doubtful = noise.hessian;
  doubtful.diagonal().head(poses) += weights;

  // How all unknowns give way to a pull on each pose, and then the modes that split that into true and doubtful shares.
  const MatrixXd inverse = stiffness.ldlt().solve(MatrixXd::Identity(unknowns.size(), unknowns.size()));
  const MatrixXd response = inverse.leftCols(poses);
  const MatrixXd compliance = response.topRows(poses);
  const Eigen::GeneralizedSelfAdjointEigenSolver<MatrixXd> modes(response.transpose() * doubtful * response,
                                                                 compliance);

  PoseUncertainty result{MatrixXd::Zero(poses, poses), FreeDirections(poses, 0)};
  const Eigen::ArrayXd prior_variance = unknowns.prior_weights().array().inverse();
  const Eigen::ArrayXd learnt = (prior_variance - inverse.diagonal().array()).max(kLeastLearnt * prior_variance);
  result.surprise = unknowns.deviation().array().abs() / learnt.sqrt();
  result.arm_misfit = arm_misfit(unknowns, learnt);
  for (int mode = 0; mode < poses; ++mode) {
    const VectorXd direction = compliance * modes.eigenvectors().col(mode);
    const double share = modes.eigenvalues()[mode];
    if (share < kFreeShare) {
      result.covariance += direction * direction.transpose() / ((1 - share) * (1 - share));
    } else {
      add_free_direction(result.free, without_bystanders(direction, share), weights);
    }
  }
  result.covariance += result.free * result.free.transpose();
  return result;
}

MatrixXd frame_scatter(const Linearisation& linearisation, const std::vector<int>& frames, const Unknowns& unknowns,
                       const FreeDirections& free) {
  if (frames.empty()) return MatrixXd::Zero(unknowns.pose_count(), unknowns.pose_count());
  const auto count = double(frames.size());
  MatrixXd steps(unknowns.pose_count(), frames.size());
  parallel_for(frames.size(), [&](std::size_t i) {
    steps.col(Eigen::Index(i)) = solve_step(linearisation.equations(frames[i]), unknowns, free).head(steps.rows());
  });
  steps.colwise() -= VectorXd(steps.rowwise().mean());
  return steps * steps.transpose() * ((count - 1) / count);
}

}  // namespace rigfit::surface
