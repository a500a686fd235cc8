#include "cuda/runtime.h"
#include "cuda/vacancy.h"

namespace rigfit::cuda {

Vacancy vacancy_of(int gpu) {
  use_gpu(gpu);
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  int mode = 0;
  check(cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, gpu));
  return {free, mode == cudaComputeModeExclusiveProcess};
}

}  // namespace rigfit::cuda
