#pragma once

#include "core/markers/solve/bundle.h"

namespace rigfit::markers {

struct Posterior {
  Unknowns mean;
  Unknowns variance;
  double squared_error_px = 0;
  double redundancy = 0;        // how many more residuals there are than the unknowns use up
  Values uncorrected_variance;  // what the tolerances' uncorrected errors add to the joints'
};

// The fit, linearised once at its solution, to be solved again cheaply under other tolerances.
class LinearFit {
 public:
  LinearFit(const Problem& problem, const Unknowns& at, double noise_px);

  Posterior solve(const Tolerances& tolerances) const;

 private:
  // One marker's normal equations. The joints and the cameras that see it are the `shared` columns.
  struct MarkerPart {
    int marker = 0;
    std::vector<int> shared;
    Eigen::Matrix<double, kMarkerTerms, kMarkerTerms> own;
    Eigen::Matrix<double, kMarkerTerms, Eigen::Dynamic> coupling;
    MarkerTerms gradient;
  };

  void add(const Bundle& bundle, const Sighting& seen, double noise_px);

  Unknowns at_;
  std::vector<MarkerPart> parts_;
  Eigen::MatrixXd normal_;  // joints, then cameras
  Eigen::VectorXd gradient_;
  double squared_error_ = 0;
  double residuals_ = 0;
};

}  // namespace rigfit::markers
