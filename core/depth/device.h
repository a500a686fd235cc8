#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cuda/gpus.h"

namespace rigfit {

// Where the per-point work runs.
struct Device {
  std::optional<int> gpu;  // CUDA's number for it; none for the CPU
  std::string name = "cpu";
  std::vector<std::string> refusals;  // why each GPU that would have come first was passed over
};

Device device_of(const cuda::Gpu& gpu);

// `request` is auto, cpu, cuda or cuda:N. Throws InputError if it is anything else, or names a GPU that is not there.
// A GPU is given only once it has solved a small problem as the CPU does.
Device choose_device(const std::string& request);

}  // namespace rigfit
