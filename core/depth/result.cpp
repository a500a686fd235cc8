#include "core/depth/result.h"

#include <Eigen/Eigenvalues>

namespace rigfit {

const CameraResult* Calibration::find(const Camera& camera) const {
  for (const CameraResult& result : cameras) {
    if (result.camera.name == camera.name && result.camera.mount == camera.mount) return &result;
  }
  return nullptr;
}

Vector3 weakest_direction(const Matrix3& covariance) {
  Eigen::SelfAdjointEigenSolver<Matrix3> solver;
  solver.computeDirect(covariance);
  const Vector3 direction = solver.eigenvectors().col(2) * std::sqrt(solver.eigenvalues()[2]);
  return direction.maxCoeff() >= -direction.minCoeff() ? direction : -direction;
}

const char* name_of(Verdict verdict) {
  constexpr std::array kNames{"good", "fair", "weak", "failed", "unchecked"};
  return kNames[std::size_t(verdict)];
}

const char* name_of(Finding finding) {
  constexpr std::array kNames{"confirmed", "refined", "moved", "swapped", "zeros", "no_guess", "bumped"};
  return kNames[std::size_t(finding)];
}

const char* name_of(LensSource source) {
  constexpr std::array kNames{"given", "refined", "estimated"};
  return kNames[std::size_t(source)];
}

}  // namespace rigfit
