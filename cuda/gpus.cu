#include <cuda_runtime.h>

#include "cuda/gpus.h"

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

}  // namespace rigfit::cuda
