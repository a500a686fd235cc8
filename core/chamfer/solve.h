#pragma once

#include <memory>

#include "core/chamfer/problem.h"
#include "core/depth/device.h"

namespace rigfit::chamfer {

// Loads LibTorch, the first time that it is called.
const TorchModule& torch_module();

std::unique_ptr<Objective> make_objective(const Batch& batch, const Device& device);

struct Solution {
  struct Camera {
    std::optional<Pose> mount_from_camera;  // none if it shares no frame with another camera
    double depth_scale = 0;
    double depth_offset = 0;
  };

  std::vector<Camera> cameras;
};

// On a GPU the tasks share their launches. Solve one batch at a time on each GPU.
std::vector<Solution> solve_tasks(std::span<const Task> tasks, const Device& device);

// Takes a few steps through LibTorch on a small problem, and throws if they end elsewhere than on the CPU or do not
// lower the loss. `solve_tasks` does this before it first uses a GPU.
void check_descent(const Device& device);

}  // namespace rigfit::chamfer
