#pragma once

#include <memory>

#include "core/chamfer/batch.h"

namespace rigfit::cuda {

enum class ChamferKernel { correct, search, search_every_pair, select, backward, gather };

// Each evaluation is four launches, or five with a depth correction, whatever the batch's size.
class ChamferObjective : public chamfer::Objective {
 public:
  // For benchmarks: runs one kernel so many times on what the last evaluation left, and waits for it.
  virtual void repeat(ChamferKernel kernel, int times) = 0;
};

// Copies the batch to the GPU.
std::unique_ptr<ChamferObjective> chamfer_objective(const chamfer::Batch& batch, int gpu);

}  // namespace rigfit::cuda
