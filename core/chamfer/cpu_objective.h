#pragma once

#include <memory>

#include "core/chamfer/batch.h"

namespace rigfit::chamfer {

// The twin of cuda/chamfer.h. The batch must outlive it.
std::unique_ptr<Objective> cpu_objective(const Batch& batch);

}  // namespace rigfit::chamfer
