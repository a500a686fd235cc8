#pragma once

#include <optional>
#include <vector>

#include "core/depth/surface/pairing.h"
#include "core/depth/surface/unknowns.h"

namespace rigfit::surface {

// Gauss-Newton's equations: hessian * step = -gradient.
struct NormalEquations {
  Eigen::MatrixXd hessian;
  Eigen::VectorXd gradient;
};

// How to match; see MatchTerm.
struct Matching {
  std::vector<double> noise;  // for each pairing
  double reach = 0;
  int block_stride = 1;
  bool normal_noise = false;
};

// Every pairing's matches at one value of the unknowns. The device gives each pairing's sums by the relative pose; the
// chain rule here spreads them over the cameras, the robot's parts and the time offset.
class Linearisation {
 public:
  Linearisation(Workspace& workspace, const std::vector<Pairing>& pairings, const Unknowns& unknowns,
                const Matching& matching);

  const float* sums(std::size_t pairing) const { return &sums_[pairing * sums_size(kAllColumns)]; }

  // From the depth alone, without the priors, and perhaps without all that involves one frame.
  NormalEquations equations(std::optional<int> without_frame = std::nullopt) const;

 private:
  // The relative pose's step by the target camera's, by the source camera's or part's, and by the time offset's.
  static constexpr int kGeometric = 13;
  struct Chain {
    Eigen::Matrix<double, 6, kGeometric> derivative;
    std::array<int, kGeometric + 2 * kDepthTerms> unknowns{};
    std::array<int, 2> frames{};
    int columns = 0;
  };

  void add(std::size_t pairing, NormalEquations& equations) const;

  std::vector<Chain> chains_;
  std::vector<float> sums_;
  int size_;
  double weight_;
};

}  // namespace rigfit::surface
