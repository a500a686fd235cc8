#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace rigfit::cuda {

struct Gpu {
  int index = 0;
  std::string name;
  int compute_capability = 0;  // 90 for sm_90
  std::size_t memory_bytes = 0;
};

struct GpuList {
  std::vector<Gpu> gpus;  // those that our kernels are built for
  std::string obstacle;   // why there are none
};

GpuList list_gpus();

// What a card can do at most, from its clocks and widths.
struct PeakRates {
  double flops = 0;  // in single precision
  double bytes = 0;  // of device memory a second
};

PeakRates peak_rates(const Gpu& gpu);

}  // namespace rigfit::cuda
