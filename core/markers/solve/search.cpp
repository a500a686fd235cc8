#include "core/markers/solve/search.h"

#include <algorithm>

#include "core/base/statistics.h"
#include "core/markers/triangulation.h"

namespace rigfit::markers {
namespace {

constexpr double kScaleInSides = 0.2;  // misses beyond this share of a marker's side count less and less
constexpr double kSameWithin = 2;      // millimetres or degrees
constexpr double kCostMargin = 1.5;
constexpr double kCostFactor = 1.2;
constexpr double kCostBeyondLimits = 3;
constexpr double kRoughCostFactor = 4;
constexpr std::size_t kMaxCandidates = 16;

Target target_from(const Problem& problem, const Sighting& seen) {
  const Marker& marker = problem.robot.markers[seen.marker];
  Target target{seen.marker, problem.link_of(seen), marker.link_from_marker};
  target.normal_weight = marker.size;
  target.x_axis_weight = marker.spin_known ? marker.size : 0;
  return target;
}

// A marker whose views agree is one target. Otherwise each view is one of its own, so that the others can outvote it.
std::vector<Target> search_targets(const Problem& problem) {
  std::vector<Target> targets;
  for (const std::span<const Sighting> own : by_marker(problem.sightings)) {
    if (problem.on_board(own[0].marker)) continue;
    if (const std::optional<ObservedMarker> observed = triangulate_marker(problem.views, own)) {
      Target& target = targets.emplace_back(target_from(problem, own[0]));
      const std::array<Vector3, 4>& corners = observed->corners;
      target.position = observed->position;
      target.normals.fill(observed->normal);
      target.x_axes.fill((corners[1] - corners[0] + corners[2] - corners[3]).normalized());
      continue;
    }
    for (const Sighting& seen : own) {
      Target& target = targets.emplace_back(target_from(problem, seen));
      const Pose& camera = *problem.views[seen.view].camera.world_from_camera;
      target.position = camera.translation();
      target.free_direction = camera.linear() * centre_of(seen.rays).homogeneous().normalized();
      const std::array<Matrix3, 2> orientations = orientations_of(problem, seen);
      target.normals = {orientations[0].col(2), orientations[1].col(2)};
      target.x_axes = {orientations[0].col(0), orientations[1].col(0)};
    }
  }
  return targets;
}

// Keeps a candidate only if it shows some joint at a value that no better one has. Independent doubts then add up
// instead of multiplying.
std::vector<Candidate> distinct(const KinematicTree& tree, const std::vector<Candidate>& sorted, double max_cost) {
  std::vector<Candidate> kept;
  const auto is_new = [&](const Values& values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Variable& variable = tree.variables[i];
      const auto alike = [&](const Candidate& other) {
        return std::abs(difference(variable, values[i], other.values[i])) < kSameWithin * promise_of(variable);
      };
      if (std::ranges::none_of(kept, alike)) return true;
    }
    return false;
  };
  for (const Candidate& candidate : sorted) {
    if (kept.empty() || (candidate.cost <= max_cost && kept.size() < kMaxCandidates && is_new(candidate.values))) {
      kept.push_back(candidate);
    }
  }
  return kept;
}

void rank(const KinematicTree& tree, std::vector<Candidate>& candidates) {
  for (Candidate& candidate : candidates) candidate.cost += near_limits(tree, candidate.values) ? 0 : kCostBeyondLimits;
  std::ranges::stable_sort(candidates, {}, &Candidate::cost);
}

}  // namespace

// Seen along its own line of sight, a small square is a scaled copy of the top of its rotation matrix.
std::array<Matrix3, 2> orientations_of(const Problem& problem, const Sighting& seen) {
  const Vector3 ahead = centre_of(seen.rays).homogeneous().normalized();
  const Matrix3 camera_from_sight =
      rotation_from_vector(Vector3::UnitZ().cross(ahead).normalized() * std::acos(ahead.z()));
  Quad quad;
  for (int i = 0; i < 4; ++i) quad[i] = (camera_from_sight.transpose() * seen.rays[i].homogeneous()).hnormalized();
  const Vector2 x = side_of(quad, 0) - side_of(quad, 2);
  const Vector2 y = side_of(quad, 3) - side_of(quad, 1);
  const double half_gap = (x.squaredNorm() - y.squaredNorm()) / 2;
  const double length_squared = (x.squaredNorm() + y.squaredNorm()) / 2 + std::hypot(half_gap, x.dot(y));
  const auto depth_of = [&](const Vector2& axis) {
    return std::sqrt(std::max(0.0, length_squared - axis.squaredNorm()));
  };
  std::array<Matrix3, 2> orientations;
  for (const int sign : {-1, 1}) {
    Matrix3 axes;
    axes.col(0) = Vector3(x.x(), x.y(), sign * depth_of(x)).normalized();
    axes.col(1) = Vector3(y.x(), y.y(), -sign * std::copysign(depth_of(y), x.dot(y))).normalized();
    axes.col(2) = axes.col(0).cross(axes.col(1));
    orientations[(sign + 1) / 2] =
        problem.views[seen.view].camera.world_from_camera->linear() * camera_from_sight * axes;
  }
  return orientations;
}

std::vector<Candidate> search_poses(const Problem& problem) {
  const KinematicTree& tree = problem.tree;
  const std::vector<Target> targets = search_targets(problem);
  std::vector<double> sides(targets.size());
  std::ranges::transform(targets, sides.begin(), &Target::normal_weight);
  const FitOptions rough{Loss::huber, kScaleInSides * median(sides), 40, 1e-3};
  const FitOptions fine{Loss::cauchy, rough.scale, 40, 1e-4};

  std::vector<Candidate> beam{{rest_values(tree)}};
  Block so_far;
  for (const Block& block : blocks_of(tree, links_of(targets))) {
    so_far.variables.insert(so_far.variables.end(), block.variables.begin(), block.variables.end());
    so_far.links.insert(so_far.links.end(), block.links.begin(), block.links.end());
    const std::vector<Target> own = targets_on(targets, block.links);
    const std::vector<Target> all = targets_on(targets, so_far.links);
    std::vector<Candidate> grown;
    for (const Candidate& parent : beam) {
      std::vector<Candidate> fits = fit_from_restarts(tree, own, block.variables, parent.values, rough);
      rank(tree, fits);
      for (const Candidate& fit : distinct(tree, fits, kRoughCostFactor * (fits[0].cost + kCostMargin))) {
        const Values joined = fit_joints(tree, all, so_far.variables, fit.values, rough).values;
        grown.push_back(fit_joints(tree, all, so_far.variables, joined, fine));
      }
    }
    rank(tree, grown);
    beam = distinct(tree, grown, kCostFactor * grown[0].cost + kCostMargin);
  }
  return beam;
}

}  // namespace rigfit::markers
