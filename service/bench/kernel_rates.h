#pragma once

#include <string>
#include <vector>

#include "service/bench/throughput.h"

namespace rigfit::bench {

struct KernelRate {
  std::string name;
  double seconds = 0;  // of one launch
  double rate = 0;     // units a second
  std::string unit;
  double limit = 0;  // the rate that the card's arithmetic or memory allows
};

// The kernels of the case's method, on its GPU.
std::vector<KernelRate> measure_kernels(const Case& of, const Inputs& inputs, double seconds);

}  // namespace rigfit::bench
