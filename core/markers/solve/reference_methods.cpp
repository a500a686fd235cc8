#include "core/markers/solve/reference_methods.h"

#include <algorithm>
#include <complex>

namespace rigfit::markers {
namespace {

constexpr double kGoodNormalSigma = radians(0.25);
constexpr double kMinLever = 20 * kMillimetre;  // across the axis

class Methods {
 public:
  Methods(const Problem& problem, const std::vector<Target>& targets)
      : tree_(problem.tree), targets_(targets), blocks_(blocks_of(tree_, links_of(targets))) {
    const PoseSettings& settings = problem.robot.settings;
    options_ = {settings.loss, settings.loss_scale, settings.max_iterations};
    for (const Block& block : blocks_) seen_.insert(seen_.end(), block.variables.begin(), block.variables.end());
  }

  const std::vector<Block>& blocks() const { return blocks_; }

  Values by_kinematics(const Block& block, const Values& earlier) const {
    return best_restart(targets_on(targets_, block.links), block.variables, earlier);
  }

  // The closed form fits one revolute joint. Other blocks, and markers in line with the axis, go by kinematics.
  Values by_vectors(const Block& block, Values values) const {
    const std::vector<Target> own = targets_on(targets_, block.links);
    std::vector<int> sliding = block.variables;
    const int turning = sliding.back();
    sliding.pop_back();
    const auto is_linear = [&](int variable) { return tree_.variables[variable].type == JointType::linear; };
    if (is_linear(turning) || !std::ranges::all_of(sliding, is_linear)) return by_kinematics(block, values);
    const std::optional<double> turn = turn_from_pairs(own, turning, values);
    if (!turn) return by_kinematics(block, values);
    values[turning] += *turn;
    return fit_joints(tree_, own, sliding, values, options_).values;
  }

  Values global() const { return best_restart(targets_, seen_, rest_values(tree_)); }

  Values hybrid() const {
    Values values = rest_values(tree_);
    for (const Block& block : blocks_) values = by_kinematics(block, values);
    return fit_joints(tree_, targets_, seen_, values, options_).values;
  }

 private:
  // Of the fits that are about as good as the best, the first within the limits.
  Values best_restart(const std::vector<Target>& targets, const std::vector<int>& free, const Values& start) const {
    const std::vector<Candidate> fits = fit_from_restarts(tree_, targets, free, start, options_);
    const auto allowed = std::ranges::find_if(
        fits, [&](const Candidate& fit) { return fit.cost < 2 * fits[0].cost + 1 && near_limits(tree_, fit.values); });
    return (allowed == fits.end() ? fits[0] : *allowed).values;
  }

  // The circular mean of the turns from modelled to observed pairs, each weighed by its length across the axis.
  std::optional<double> turn_from_pairs(const std::vector<Target>& targets, int variable, const Values& values) const {
    Articulation at;
    at.update(tree_, values);
    const Vector6 twist = at.twists[targets[0].link].col(variable);
    const Vector3 axis = twist.tail<3>();
    if (std::abs(axis.norm() - 1) > 1e-9) return std::nullopt;  // the variable turns several joints in a row
    const auto turn_between = [&](const Vector3& model, const Vector3& observed) {
      return std::complex(model.dot(observed), axis.dot(model.cross(observed)));
    };
    // The sum over all pairs is the count times the sum over the markers, less the same for their sums.
    std::complex<double> sum;
    Vector3 models = Vector3::Zero();
    Vector3 observations = Vector3::Zero();
    for (const Target& target : targets) {
      if (!at.twists[target.link].col(variable).isApprox(twist)) return std::nullopt;
      const Vector3 model = axis.cross(at.base_from_link[target.link] * target.link_from_marker.translation());
      const Vector3 observed = axis.cross(target.position);
      sum += double(targets.size()) * turn_between(model, observed);
      models += model;
      observations += observed;
    }
    sum -= turn_between(models, observations);
    return std::abs(sum) < kMinLever * kMinLever ? std::nullopt : std::optional(std::arg(sum));
  }

  const KinematicTree& tree_;
  const std::vector<Target>& targets_;
  std::vector<Block> blocks_;
  std::vector<int> seen_;
  FitOptions options_;
};

// A link's method holds for the whole block of its joint.
std::vector<Method> method_by_variable(const Problem& problem) {
  const PoseSettings& settings = problem.robot.settings;
  std::vector<Method> methods(problem.tree.variables.size(), settings.method);
  for (const Block& block : blocks_of(problem.robot.tree, problem.robot.marked_links())) {
    for (const auto& [link, method] : settings.method_by_link) {
      const std::vector<int> moving = variables_moving(problem.tree, link);
      if (moving.empty() || std::ranges::count(block.variables, moving.back()) == 0) continue;
      for (const int variable : block.variables) methods[variable] = method;
    }
  }
  return methods;
}

}  // namespace

std::vector<Target> reference_targets(const Problem& problem, int shot, const std::vector<ObservedMarker>& markers) {
  const PoseSettings& settings = problem.robot.settings;
  std::vector<Target> targets;
  for (const ObservedMarker& observed : markers) {
    const std::optional<int> marker = problem.robot.find_marker(observed.id);
    if (!marker || problem.on_board(*marker) || problem.markers_left_out.contains(*marker)) continue;
    Target target{*marker, problem.link_of(*marker, shot), problem.robot.markers[*marker].link_from_marker,
                  observed.position};
    target.normals.fill(observed.normal);
    target.normal_weight = settings.use_normals && !settings.centres_only ? settings.normal_weight : 0;
    if (settings.adaptive_normal_weight)
      target.normal_weight /= std::max(1.0, observed.normal_sigma / kGoodNormalSigma);
    targets.push_back(target);
  }
  return targets;
}

MethodResult apply_methods(const Problem& problem, const std::vector<Target>& targets, const Values& reprojection) {
  const std::vector<Method> wanted = method_by_variable(problem);
  MethodResult result{rest_values(problem.tree), std::vector<std::optional<Method>>(wanted.size())};
  const Methods methods(problem, targets);
  std::map<Method, Values> whole{{Method::reprojection, reprojection}};
  const auto values_by = [&](Method method, const Block& block) {
    if (method == Method::sequential_fk) return methods.by_kinematics(block, result.values);
    if (method == Method::sequential_vector) return methods.by_vectors(block, result.values);
    if (!whole.contains(method)) whole[method] = method == Method::hybrid ? methods.hybrid() : methods.global();
    return whole[method];
  };
  for (std::size_t variable = 0; variable < wanted.size(); ++variable) {
    if (wanted[variable] != Method::reprojection) continue;
    result.values[variable] = reprojection[variable];
    result.methods[variable] = Method::reprojection;
  }
  for (const Block& block : methods.blocks()) {
    std::map<Method, Values> solved;
    for (const int variable : block.variables) {
      const Method method = wanted[variable];
      if (!solved.contains(method)) solved[method] = values_by(method, block);
      result.values[variable] = solved[method][variable];
      result.methods[variable] = method;
    }
  }
  return result;
}

}  // namespace rigfit::markers
