#pragma once

#include <string>

#include "core/depth/device.h"

namespace rigfit {

struct DeviceCheck {
  double gap = 0;     // metres or radians between the device's poses and the CPU's, at most
  std::string fault;  // empty if the device may be used
};

// Solves a small problem with the kernels of each method, on the device and on the CPU. It takes milliseconds, and
// does not load LibTorch.
DeviceCheck check_device(const Device& device);

}  // namespace rigfit
