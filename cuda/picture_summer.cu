#include <map>

#include "core/terms/pictures/picture_points.h"
#include "core/terms/pictures/picture_summer.h"
#include "cuda/session_kit.h"

namespace rigfit::pictures {
namespace {

// A warp takes one batch. Each thread sums its own points, and the warp then adds those up in a fixed order.
template <class Batch>
__global__ __launch_bounds__(cuda::kWarpSize) void sum_batches(const Batch* batches, float* sums, int stride) {
  const Batch& batch = batches[blockIdx.x];
  float own[sums_size(kOutlineColumns)] = {};
  for (int point = int(threadIdx.x); point < batch.points(); point += cuda::kWarpSize)
    scalar::add_point(batch, point, own);
  for (int i = 0; i < stride; ++i) {
    float sum = own[i];
    for (unsigned apart = cuda::kWarpSize / 2; apart > 0; apart /= 2)
      sum += __shfl_down_sync(cuda::kWholeWarp, sum, apart);
    if (threadIdx.x == 0) sums[std::size_t(blockIdx.x) * stride + i] = sum;
  }
}

class CudaSummer : public Summer {
 public:
  explicit CudaSummer(int gpu) : kit_(gpu) {}

  const float* share(std::span<const float> borrowed) override { return kit_.share(borrowed); }

  const float* share_once(std::span<const float> borrowed) override {
    const std::scoped_lock lock(mutex_);
    const float*& shared = shared_[borrowed.data()];
    if (!shared) shared = share(borrowed);
    return shared;
  }

  std::vector<float> sum(std::span<const TrackBatch> batches) override { return sum_each(batches); }
  std::vector<float> sum(std::span<const OutlineBatch> batches) override { return sum_each(batches); }

 private:
  template <class Batch>
  std::vector<float> sum_each(std::span<const Batch> batches) {
    if (batches.empty()) return {};
    return kit_.sum(sum_batches<Batch>, cuda::kWarpSize, batches, sums_size(batches[0].columns));
  }

  cuda::SessionKit kit_;
  std::mutex mutex_;
  std::map<const float*, const float*> shared_;
};

}  // namespace

std::unique_ptr<Summer> make_cuda_summer(int gpu) { return std::make_unique<CudaSummer>(gpu); }

}  // namespace rigfit::pictures
