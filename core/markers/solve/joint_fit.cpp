#include "core/markers/solve/joint_fit.h"

#include <ceres/tiny_solver.h>

#include <algorithm>
#include <cmath>

#include "core/base/random.h"

namespace rigfit::markers {
namespace {

constexpr int kStartsPerTurn = 6;
constexpr int kMaxGridJoints = 3;
constexpr int kRandomStartsPerJoint = 32;
constexpr double kLimitSlack = 5;  // millimetres or degrees
constexpr int kRows = 9;

using Residual = Eigen::Matrix<double, kRows, 1>;

// The loss of a squared length, and its slope, both in units of the loss's scale.
std::pair<double, double> loss_of(Loss loss, double squared) {
  if (loss == Loss::huber && squared > 1) return {2 * std::sqrt(squared) - 1, 1 / std::sqrt(squared)};
  if (loss == Loss::soft_l1) return {2 * std::sqrt(1 + squared) - 2, 1 / std::sqrt(1 + squared)};
  if (loss == Loss::cauchy) return {std::log1p(squared), 1 / (1 + squared)};
  return {squared, 1};
}

// For Ceres's small dense solver. That knows no losses, so each residual is scaled to have its loss as squared length.
class TargetCost {
 public:
  using Scalar = double;
  enum { NUM_RESIDUALS = Eigen::Dynamic, NUM_PARAMETERS = Eigen::Dynamic };

  TargetCost(const KinematicTree& tree, const std::vector<Target>& targets, const std::vector<int>& free,
             Values& values, const FitOptions& options)
      : tree_(tree), targets_(targets), free_(free), values_(values), options_(options) {}

  int NumResiduals() const { return kRows * int(targets_.size()); }
  int NumParameters() const { return int(free_.size()); }

  bool operator()(const double* parameters, double* residuals, double* jacobian) const {
    for (std::size_t i = 0; i < free_.size(); ++i) values_[free_[i]] = parameters[i];
    articulation_.update(tree_, values_);
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      evaluate(targets_[i], residuals + kRows * i, jacobian ? jacobian + kRows * i : nullptr);
    }
    return true;
  }

 private:
  void evaluate(const Target& target, double* residuals, double* jacobian) const {
    const Pose pose = articulation_.base_from_link[target.link] * target.link_from_marker;
    const Vector3 normal = pose.linear().col(2);
    const Vector3 x_axis = pose.linear().col(0);
    const int nearer = normal.dot(target.normals[1] - target.normals[0]) > 0 ? 1 : 0;
    const auto stacked = [&](const Vector3& shift, const Vector3& tilt, const Vector3& turn) {
      Residual rows;
      rows << shift - target.free_direction * target.free_direction.dot(shift), target.normal_weight * tilt,
          target.x_axis_weight * turn;
      return Residual(rows / options_.scale);
    };
    const Residual error =
        stacked(pose.translation() - target.position, normal - target.normals[nearer], x_axis - target.x_axes[nearer]);
    const double squared = std::max(error.squaredNorm(), 1e-9);
    const auto [loss, slope] = loss_of(options_.loss, squared);
    const double shrink = std::sqrt(loss / squared);
    Residual::Map(residuals) = shrink * error;
    for (int i = 0; jacobian && i < NumParameters(); ++i) {
      const Vector6 twist = articulation_.twists[target.link].col(free_[i]);
      const Vector3 spin = twist.tail<3>();
      const Residual change =
          stacked(twist.head<3>() + spin.cross(pose.translation()), spin.cross(normal), spin.cross(x_axis));
      Residual::Map(jacobian + i * NumResiduals()) =
          shrink * change + (slope / shrink - shrink) * error.dot(change) / squared * error;
    }
  }

  const KinematicTree& tree_;
  const std::vector<Target>& targets_;
  const std::vector<int>& free_;
  Values& values_;
  const FitOptions& options_;
  mutable Articulation articulation_;
};

std::vector<Values> restarts(const KinematicTree& tree, std::vector<int> turning, const Values& start) {
  std::erase_if(turning, [&](int variable) { return tree.variables[variable].type != JointType::revolute; });
  const bool grid = turning.size() <= kMaxGridJoints;
  std::vector<Values> starts(
      grid ? std::size_t(std::pow(kStartsPerTurn, turning.size())) : kRandomStartsPerJoint * turning.size(), start);
  Random random(1);
  for (std::size_t index = 0; index < starts.size(); ++index) {
    std::size_t digits = index;
    for (const int variable : turning) {
      const Variable& joint = tree.variables[variable];
      const double range = std::min(joint.upper - joint.lower, radians(360));
      starts[index][variable] = grid ? radians(360) * double(digits % kStartsPerTurn) / kStartsPerTurn
                                     : (std::isfinite(joint.lower) ? joint.lower : 0) + random.uniform(0, range);
      digits /= kStartsPerTurn;
    }
  }
  return starts;
}

}  // namespace

Candidate fit_joints(const KinematicTree& tree, const std::vector<Target>& targets, const std::vector<int>& free,
                     Values start, const FitOptions& options) {
  if (free.empty() || targets.empty()) return {start, 0};
  Eigen::VectorXd parameters = Eigen::VectorXd::Map(start.data(), Eigen::Index(start.size()))(free);
  ceres::TinySolver<TargetCost> solver;
  solver.options.max_num_iterations = options.max_iterations + 1;  // it counts the start as one
  solver.options.function_tolerance = options.settled_cost;
  solver.options.initial_trust_region_radius = 10;
  const double cost = 2 * solver.Solve(TargetCost(tree, targets, free, start, options), &parameters).final_cost;
  for (int i = 0; i < int(free.size()); ++i) start[free[i]] = nearest_turn(tree.variables[free[i]], parameters[i]);
  return {start, cost};
}

std::vector<Candidate> fit_from_restarts(const KinematicTree& tree, const std::vector<Target>& targets,
                                         const std::vector<int>& free, const Values& start, const FitOptions& options) {
  std::vector<Candidate> fits;
  for (const Values& values : restarts(tree, free, start))
    fits.push_back(fit_joints(tree, targets, free, values, options));
  std::ranges::stable_sort(fits, {}, &Candidate::cost);
  return fits;
}

Values rest_values(const KinematicTree& tree) {
  Values values;
  for (const Variable& variable : tree.variables) values.push_back(std::clamp(0.0, variable.lower, variable.upper));
  return values;
}

std::set<int> links_of(const std::vector<Target>& targets) {
  std::set<int> links;
  for (const Target& target : targets) links.insert(target.link);
  return links;
}

std::vector<Target> targets_on(const std::vector<Target>& targets, const std::vector<int>& links) {
  std::vector<Target> own = targets;
  std::erase_if(own, [&](const Target& target) { return std::ranges::count(links, target.link) == 0; });
  return own;
}

bool near_limits(const KinematicTree& tree, const Values& values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (beyond_limits(tree.variables[i], values[i]) > kLimitSlack * promise_of(tree.variables[i])) return false;
  }
  return true;
}

}  // namespace rigfit::markers
