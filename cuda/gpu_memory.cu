#include "cuda/gpu_memory.h"
#include "cuda/runtime.h"

namespace rigfit::cuda {

std::size_t free_memory(int gpu) {
  use_gpu(gpu);
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

}  // namespace rigfit::cuda
