#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/chamfer/batch.h"
#include "core/depth/device.h"

namespace rigfit {

struct DeviceCheck {
  double gap = 0;     // metres or radians between the device's poses and the CPU's, at most
  std::string fault;  // empty if the device may be used
};

// Solves a small problem with the kernels of each method, on the device and on the CPU. It takes milliseconds, and
// does not load LibTorch.
DeviceCheck check_device(const Device& device);

using MakeObjective = std::function<std::unique_ptr<chamfer::Objective>(const chamfer::Batch&)>;

// The Chamfer half of that check: how far a few steps with such an objective end from the CPU's.
double chamfer_gap(const MakeObjective& make);

}  // namespace rigfit
