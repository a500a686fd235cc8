#pragma once

#include <optional>
#include <string>

namespace rigfit {

// Where the per-point work runs.
struct Device {
  std::optional<int> gpu;  // CUDA's number for it; none for the CPU
  std::string name = "cpu";
};

// `request` is auto, cpu, cuda or cuda:N. Throws InputError if it is anything else, or names a GPU that is not there.
Device choose_device(const std::string& request);

}  // namespace rigfit
