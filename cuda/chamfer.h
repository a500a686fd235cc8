#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/chamfer/batch.h"

namespace rigfit::cuda {

// Copies the batch to the GPU. Each evaluation is four launches, or five with a depth correction, whatever its size.
std::unique_ptr<chamfer::Objective> chamfer_objective(const chamfer::Batch& batch, int gpu);

struct KernelTime {
  std::string name;
  double seconds = 0;
  double pairs = 0;  // of points, that a search stands for
  double bytes = 0;  // the fewest that any other kernel must move
};

// Each kernel alone, repeated for at least `seconds`. The search is timed as it runs, and also over every pair.
// A batch with a depth correction gives the time of that kernel only.
std::vector<KernelTime> time_chamfer_kernels(const chamfer::Batch& batch, const chamfer::CameraState* cameras, int gpu,
                                             double seconds);

}  // namespace rigfit::cuda
