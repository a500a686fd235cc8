#include "core/markers/solve/posterior.h"

#include <Eigen/Cholesky>
#include <numeric>
#include <utility>

namespace rigfit::markers {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using MarkerMatrix = Eigen::Matrix<double, kMarkerTerms, kMarkerTerms>;

VectorXd shared_part(const Unknowns& unknowns) {
  Values all = unknowns.joints;
  for (const CameraTerms& camera : unknowns.cameras) all.insert(all.end(), camera.begin(), camera.end());
  return VectorXd::Map(all.data(), Eigen::Index(all.size()));
}

void set_shared_part(const VectorXd& all, Unknowns& unknowns) {
  const double* next = all.data();
  for (double& joint : unknowns.joints) joint = *next++;
  for (CameraTerms& camera : unknowns.cameras) camera = CameraTerms::Map(std::exchange(next, next + kCameraTerms));
}

MatrixXd inverse_of(const MatrixXd& symmetric) {
  return symmetric.ldlt().solve(MatrixXd::Identity(symmetric.rows(), symmetric.cols()));
}

}  // namespace

LinearFit::LinearFit(const Problem& problem, const Unknowns& at, double noise_px) : at_(at) {
  gradient_.setZero(shared_part(at).size());
  normal_.setZero(gradient_.size(), gradient_.size());
  const Bundle bundle(problem, at);
  for (const Sighting& seen : problem.sightings) {
    if (parts_.empty() || parts_.back().marker != seen.marker) {
      MarkerPart& part = parts_.emplace_back(seen.marker, std::vector<int>(at.joints.size()), MarkerMatrix::Zero());
      std::iota(part.shared.begin(), part.shared.end(), 0);
      part.coupling.setZero(kMarkerTerms, Eigen::Index(at.joints.size()));
      part.gradient.setZero();
    }
    add(bundle, seen, noise_px);
  }
}

void LinearFit::add(const Bundle& bundle, const Sighting& seen, double noise_px) {
  // Transposed, since the bundle writes row after row.
  const int joints = int(at_.joints.size());
  Eigen::Matrix<double, Eigen::Dynamic, kResiduals> by_joints(joints, kResiduals);
  Eigen::Matrix<double, kCameraTerms, kResiduals> by_camera;
  Eigen::Matrix<double, kMarkerTerms, kResiduals> by_marker;
  const Residuals error = bundle.residuals(seen, {by_joints.data(), by_camera.data(), by_marker.data()});
  const double weight = 1 / (1 + error.squaredNorm() / std::pow(kLossScale * noise_px, 2));
  Eigen::Matrix<double, Eigen::Dynamic, kResiduals> by_shared(joints + kCameraTerms, kResiduals);
  by_shared << by_joints, by_camera;

  MarkerPart& part = parts_.back();
  std::vector<int> columns(part.shared.begin(), part.shared.begin() + joints);
  for (int term = 0; term < kCameraTerms; ++term) {
    columns.push_back(joints + kCameraTerms * seen.view + term);
    part.shared.push_back(columns.back());
  }
  normal_(columns, columns) += weight * by_shared.lazyProduct(by_shared.transpose());
  gradient_(columns) += weight * by_shared.lazyProduct(error);
  part.own += weight * by_marker.lazyProduct(by_marker.transpose());
  part.gradient += weight * by_marker.lazyProduct(error);
  part.coupling.conservativeResize(kMarkerTerms, Eigen::Index(part.shared.size()));
  part.coupling.leftCols(joints) += weight * by_marker.lazyProduct(by_joints.transpose());
  part.coupling.rightCols<kCameraTerms>() = weight * by_marker.lazyProduct(by_camera.transpose());
  squared_error_ += weight * error.squaredNorm();
  residuals_ += weight * kResiduals;
}

// Eliminates the markers (the Schur complement), solves for joints and cameras, and substitutes back.
Posterior LinearFit::solve(const Tolerances& tolerances) const {
  const double noise = tolerances.noise_px * tolerances.noise_px;
  const VectorXd stiffness = noise * shared_part(tolerances.sigma).cwiseAbs2().cwiseInverse();
  VectorXd offset = shared_part(at_);
  offset.head(at_.joints.size()).setZero();  // the joints' prior only keeps unseen ones in place
  MatrixXd normal = normal_;
  normal.diagonal() += stiffness;
  VectorXd gradient = gradient_ + stiffness.cwiseProduct(offset);

  struct Eliminated {
    MarkerTerms stiffness;
    MarkerMatrix covariance;
    MatrixXd following;  // how the marker follows the shared unknowns
    MarkerTerms step;
  };
  std::vector<Eliminated> markers;
  for (const MarkerPart& part : parts_) {
    Eliminated& own = markers.emplace_back(noise * tolerances.sigma.markers[part.marker].cwiseAbs2().cwiseInverse());
    own.covariance = inverse_of(part.own + MarkerMatrix(own.stiffness.asDiagonal()));
    own.following = -own.covariance.lazyProduct(part.coupling);
    own.step = -own.covariance.lazyProduct(part.gradient + own.stiffness.cwiseProduct(at_.markers[part.marker]));
    normal(part.shared, part.shared) += MatrixXd(MatrixXd(part.coupling.transpose()) * own.following);
    gradient(part.shared) += part.coupling.transpose().lazyProduct(own.step);
  }
  const MatrixXd covariance = inverse_of(normal);
  const VectorXd step = -covariance * gradient;

  // At the minimum, the data's error follows from its gradient and the priors' pull, without the residuals.
  Posterior posterior{at_, tolerances.sigma,
                      squared_error_ + step.dot(gradient_ - stiffness.cwiseProduct(offset + step)),
                      residuals_ - double(step.size()) + covariance.diagonal().dot(stiffness)};
  set_shared_part(shared_part(at_) + step, posterior.mean);
  set_shared_part(noise * covariance.diagonal(), posterior.variance);
  posterior.uncorrected_variance.resize(at_.joints.size());
  for (std::size_t view = 0; view < tolerances.uncorrected.size(); ++view) {
    const auto first = Eigen::Index(at_.joints.size() + kCameraTerms * view);
    const CameraTerms push = stiffness.segment<kCameraTerms>(first).cwiseProduct(tolerances.uncorrected[view]);
    for (int joint = 0; joint < int(at_.joints.size()); ++joint) {
      posterior.uncorrected_variance[joint] +=
          covariance.col(joint).segment<kCameraTerms>(first).cwiseProduct(push).squaredNorm();
    }
  }
  for (MarkerTerms& unseen : posterior.variance.markers) unseen = unseen.cwiseAbs2();
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const MarkerPart& part = parts_[i];
    const Eliminated& own = markers[i];
    const MarkerTerms moved = own.step + own.following * VectorXd(step(part.shared));
    const MatrixXd spread = own.following * MatrixXd(covariance(part.shared, part.shared));
    const MarkerTerms variance = own.covariance.diagonal() + spread.cwiseProduct(own.following).rowwise().sum();
    const MarkerTerms mean = posterior.mean.markers[part.marker] += moved;
    posterior.variance.markers[part.marker] = noise * variance;
    posterior.squared_error_px += moved.dot(part.gradient - own.stiffness.cwiseProduct(mean));
    posterior.redundancy += variance.dot(own.stiffness) - int(kMarkerTerms);
  }
  return posterior;
}

}  // namespace rigfit::markers
