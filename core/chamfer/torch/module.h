#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/chamfer/batch.h"

// All that needs LibTorch. It is a module of its own, which uses no other library and nothing of ours but these types.
namespace rigfit::chamfer {

// Each vector has one record for each camera of the batch.
struct Descent {
  std::vector<CameraParameters> start;
  std::vector<CameraParameters> rates;  // Adam's; zero holds a parameter still
  std::vector<CameraState> stiffness;   // the prior: times the square of each number's change, added to the loss
  int steps = 0;                        // at least 1
  std::optional<int> gpu;
};

struct Outcome {
  std::vector<CameraParameters> parameters;
  // As the last step found them, before it moved.
  std::vector<float> losses;
  std::vector<CameraParameters> gradient;
};

struct TorchModule {
  // Whether this LibTorch can use a GPU. If not, a GPU runs only the objective, and the host takes each step.
  bool (*has_cuda)();

  // Autograd and Adam around the objective.
  Outcome (*descend)(Objective& objective, const Descent& descent);

  // The method as published, with torch::cdist, topk and optim::Adam: the baseline, and in double the tests' truth.
  Outcome (*descend_plainly)(const Batch& batch, const Descent& descent, bool in_double, int threads);

  // What LibTorch holds of a GPU that it has used.
  std::int64_t (*reserved_bytes)(int gpu);
};

Outcome descend_plainly(const Batch& batch, const Descent& descent, bool in_double, int threads);

}  // namespace rigfit::chamfer
