#include "core/chamfer/solve.h"

#include <mutex>
#include <numeric>
#include <set>

#include "core/base/module.h"
#include "core/chamfer/cpu_objective.h"
#include "core/chamfer/sample_problem.h"
#include "cuda/chamfer.h"

namespace rigfit::chamfer {
namespace {

Solution::Camera camera_of(const CameraParameters& parameters) {
  Pose pose = Pose::Identity();
  pose.linear() = rotation_from_vector(Eigen::Vector3f(parameters.axis_angle).cast<double>());
  pose.translation() = Eigen::Vector3f(parameters.translation).cast<double>();
  if (!pose.matrix().allFinite()) throw std::runtime_error("the chamfer method ended at a pose that is not a number");
  return {pose, parameters.scale, parameters.offset};
}

Outcome descend(const Batch& batch, Descent descent, const Device& device) {
  descent.gpu = device.gpu;
  return torch_module().descend(*make_objective(batch, device), descent);
}

void solve_together(std::span<const Task> tasks, const Device& device, std::vector<Solution>& solutions) {
  const Batch batch = make_batch(tasks);
  const Outcome outcome = descend(batch, make_descent(tasks), device);
  std::vector<bool> compared(outcome.parameters.size());
  for (const Search& search : batch.searches) compared[batch.views[search.source].camera] = true;
  for (std::size_t camera = 0; const Task& task : tasks) {
    Solution& solution = solutions.emplace_back();
    for (; solution.cameras.size() < task.problem->cameras.size(); ++camera) {
      solution.cameras.push_back(compared[camera] ? camera_of(outcome.parameters[camera]) : Solution::Camera{});
    }
  }
}

void check_descent_once(const Device& device) {
  static std::mutex mutex;
  static std::set<int> passed;
  const std::scoped_lock lock(mutex);
  if (passed.contains(*device.gpu)) return;
  check_descent(device);
  passed.insert(*device.gpu);
}

}  // namespace

const TorchModule& torch_module() { return load_module<TorchModule>("chamfer"); }

std::unique_ptr<Objective> make_objective(const Batch& batch, const Device& device) {
  return device.gpu ? cuda::chamfer_objective(batch, *device.gpu) : cpu_objective(batch);
}

std::vector<Solution> solve_tasks(std::span<const Task> tasks, const Device& device) {
  if (device.gpu) check_descent_once(device);
  // The CPU takes one at a time, which stays in its caches.
  const std::size_t together = device.gpu ? tasks.size() : 1;
  std::vector<Solution> solutions;
  while (solutions.size() < tasks.size()) solve_together(tasks.subspan(solutions.size(), together), device, solutions);
  return solutions;
}

void check_descent(const Device& device) {
  // Rounding may change a neighbour, which is worth far less than this share of a step. A lost step is worth more.
  constexpr double kTolerance = 0.2;
  const Problem problem = sample_problem({200, 150, 100}, 1, 1);
  const Settings settings{.chamfer = {.sampling = {.keep = 0.4}, .steps = 8, .learning_rate = 1e-3}};
  const std::array tasks{Task{&problem, &settings}};
  const Batch batch = make_batch(tasks);
  Descent descent = make_descent(tasks);
  const Outcome expected = descend(batch, descent, Device());
  const Outcome found = descend(batch, descent, device);
  descent.steps = 1;
  const Outcome first = descend(batch, descent, Device());
  bool right =
      std::reduce(found.losses.begin(), found.losses.end()) < std::reduce(first.losses.begin(), first.losses.end());
  for (std::size_t camera = 0; camera < found.parameters.size(); ++camera) {
    const PoseGap gap = gap_between(*camera_of(found.parameters[camera]).mount_from_camera,
                                    *camera_of(expected.parameters[camera]).mount_from_camera);
    right = right && std::max(gap.distance, gap.angle) < kTolerance * settings.chamfer.learning_rate;
  }
  if (!right) {
    throw std::runtime_error("LibTorch gets a small test problem wrong on " + device.name +
                             ", so the chamfer method does not run there. Choose another --device.");
  }
}

}  // namespace rigfit::chamfer
