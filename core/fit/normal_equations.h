#pragma once

#include <span>

#include "core/fit/factor.h"

namespace rigfit {

// Steps of the poses, one a column, that the data does not constrain. Each is one standard deviation of the priors
// long, and they are at right angles in that measure.
using FreeDirections = Eigen::MatrixXd;

// Gauss-Newton's equations from the data alone: hessian * step = -gradient.
struct NormalEquations {
  Eigen::MatrixXd hessian;
  Eigen::VectorXd gradient;
};

NormalEquations sum_factors(std::span<const Factor> factors, const Parameters& parameters);
void add_factor(const Factor& factor, double weight, const Parameters& parameters, NormalEquations& equations);

// Adds the priors, and holds the poses at their priors' means in the given directions.
NormalEquations with_priors(NormalEquations equations, const Parameters& parameters, const FreeDirections& held = {});

Eigen::VectorXd solve_step(const NormalEquations& equations);
Eigen::MatrixXd inverse_hessian(const NormalEquations& equations);

}  // namespace rigfit
