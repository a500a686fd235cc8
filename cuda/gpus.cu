#include "cuda/gpus.h"
#include "cuda/runtime.h"

namespace rigfit::cuda {

GpuList list_gpus() {
  constexpr int kOldestCapability = 80;
  int count = 0;
  if (const cudaError_t error = cudaGetDeviceCount(&count); error != cudaSuccess) {
    return {.obstacle = cudaGetErrorString(error)};
  }
  GpuList list;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    if (cudaGetDeviceProperties(&properties, index) != cudaSuccess) continue;
    const int capability = 10 * properties.major + properties.minor;
    if (capability < kOldestCapability) continue;
    list.gpus.push_back({index, properties.name, capability, properties.totalGlobalMem});
  }
  if (list.gpus.empty()) list.obstacle = "no card has compute capability 8.0 or later";
  return list;
}

PeakRates peak_rates(const Gpu& gpu) {
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, gpu.index));
    return double(value);
  };
  const double lanes = attribute(cudaDevAttrMultiProcessorCount) * (gpu.compute_capability == 80 ? 64 : 128);
  // Clocks are in kilohertz. A fused multiply-add is two operations, and memory transfers twice a cycle.
  return {2e3 * attribute(cudaDevAttrClockRate) * lanes,
          2e3 * attribute(cudaDevAttrMemoryClockRate) * attribute(cudaDevAttrGlobalMemoryBusWidth) / 8};
}

}  // namespace rigfit::cuda
