#pragma once

#include "core/markers/solve/problem.h"

namespace rigfit::markers {

using Values = std::vector<double>;  // by variable

// Where a marker should end up. From one view that is a ray, and two orientations that look alike.
struct Target {
  int marker = 0;
  int link = 0;
  Pose link_from_marker = Pose::Identity();
  Vector3 position = Vector3::Zero();
  Vector3 free_direction = Vector3::Zero();  // of unit length along a ray
  std::array<Vector3, 2> normals{};
  std::array<Vector3, 2> x_axes{};
  double normal_weight = 0;
  double x_axis_weight = 0;
};

struct FitOptions {
  Loss loss = Loss::huber;
  double scale = 0;
  int max_iterations = 200;
  double settled_cost = 1e-7;
};

struct Candidate {
  Values values;
  double cost = 0;
};

// Moves the `free` variables from `start` to bring the markers to their targets.
Candidate fit_joints(const KinematicTree& tree, const std::vector<Target>& targets, const std::vector<int>& free,
                     Values start, const FitOptions& options);

// The fits from every 60 degrees of each free revolute joint, best first. Beyond three such joints the starts are
// drawn at random within the limits.
std::vector<Candidate> fit_from_restarts(const KinematicTree& tree, const std::vector<Target>& targets,
                                         const std::vector<int>& free, const Values& start, const FitOptions& options);

Values rest_values(const KinematicTree& tree);
std::set<int> links_of(const std::vector<Target>& targets);
std::vector<Target> targets_on(const std::vector<Target>& targets, const std::vector<int>& links);

// Whether no joint is further beyond its limits than a rough fit may be.
bool near_limits(const KinematicTree& tree, const Values& values);

}  // namespace rigfit::markers
