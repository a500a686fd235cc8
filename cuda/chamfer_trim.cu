// The trimmed mean of each search, and its gradient. Only counts use atomics, so every run gives the same bits.
#include "cuda/chamfer_kernels.h"

namespace rigfit::cuda {
namespace {

using chamfer::Pull;
using chamfer::SearchSums;

constexpr int kDigitBits = 8;
constexpr int kBins = 1 << kDigitBits;
constexpr int kLanes = kBins;
constexpr int kWarps = kLanes / kWarpSize;

// The sum of `count` over the block's earlier lanes.
__device__ unsigned count_before(unsigned count) {
  __shared__ unsigned of_warp[kWarps];
  const unsigned lane = threadIdx.x % kWarpSize;
  unsigned sum = count;
  for (unsigned delta = 1; delta < kWarpSize; delta *= 2) {
    const unsigned earlier = __shfl_up_sync(kWholeWarp, sum, delta);
    if (lane >= delta) sum += earlier;
  }
  if (lane == kWarpSize - 1) of_warp[threadIdx.x / kWarpSize] = sum;
  __syncthreads();
  for (unsigned warp = 0; warp < threadIdx.x / kWarpSize; ++warp) sum += of_warp[warp];
  return sum - count;
}

// Top-k by radix, one block for each search. Floats that are not negative sort as their bits do, so each pass counts
// the next digit of the values that share the digits found so far, and takes the bin in which the k-th falls.
__global__ void __launch_bounds__(kLanes) select_cut(const ChamferArrays arrays) {
  struct Choice {
    unsigned bits, rank, tied;  // the digits so far; the k-th's place among the values that have them; their count
  };
  __shared__ unsigned bins[kBins];
  __shared__ Choice shared_choice;
  const ChamferArrays::Task& task = arrays.tasks[blockIdx.x];
  const int size = arrays.views[task.search.source].cloud.size;
  Choice choice{0, unsigned(task.search.kept), 0};
  for (int shift = 32 - kDigitBits; shift >= 0; shift -= kDigitBits) {
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = int(threadIdx.x); i < size; i += kLanes) {
      const unsigned digit = (__float_as_uint(task.squares[i]) ^ choice.bits) >> shift;
      if (digit < kBins) atomicAdd(&bins[digit], 1U);
    }
    __syncthreads();
    const unsigned count = bins[threadIdx.x];
    const unsigned before = count_before(count);
    if (before < choice.rank && choice.rank <= before + count) {
      shared_choice = {choice.bits | threadIdx.x << shift, choice.rank - before, count};
    }
    __syncthreads();
    choice = shared_choice;
  }
  if (threadIdx.x == 0)
    arrays.cuts[blockIdx.x] = {__uint_as_float(choice.bits), float(choice.rank) / float(choice.tied)};
}

// The first lane gets the total.
__device__ float warp_sum(float value) {
  for (unsigned delta = kWarpSize / 2; delta > 0; delta /= 2) value += __shfl_down_sync(kWholeWarp, value, delta);
  return value;
}

__device__ Point warp_sum(const Point& point) { return {warp_sum(point.x), warp_sum(point.y), warp_sum(point.z)}; }

__device__ Pull warp_sum(const Pull& pull) {
  return {warp_sum(pull.loss), warp_sum(pull.force), warp_sum(pull.torque), warp_sum(pull.scale),
          warp_sum(pull.offset)};
}

// One block for each search.
__global__ void __launch_bounds__(kLanes) backward(const ChamferArrays arrays) {
  __shared__ SearchSums of_warp[kWarps];
  const ChamferArrays::Task& task = arrays.tasks[blockIdx.x];
  const ChamferArrays::View source = arrays.views[task.search.source];
  const ChamferArrays::View target = arrays.views[task.search.target];
  const PoseRows pose = arrays.pose_of(task.search);
  const chamfer::Cut cut = arrays.cuts[blockIdx.x];
  SearchSums sums{};
  for (int i = int(threadIdx.x); i < source.cloud.size; i += kLanes) {
    const float weight = chamfer::trim_weight(task.squares[i], cut, arrays.trimming);
    if (weight == 0) continue;
    chamfer::add_match({source.cloud.leaves, source.measured}, i, {target.cloud.leaves, target.measured},
                       task.nearest[i], pose, weight, arrays.trimming.huber, sums);
  }
  sums = {warp_sum(sums.weight), warp_sum(sums.source), warp_sum(sums.target)};
  if (threadIdx.x % kWarpSize == 0) of_warp[threadIdx.x / kWarpSize] = sums;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < kWarps; ++warp) {
    sums.weight += of_warp[warp].weight;
    sums.source.add(of_warp[warp].source);
    sums.target.add(of_warp[warp].target);
  }
  arrays.shares[blockIdx.x] = chamfer::settle(sums, pose, task.search);
}

// One warp for each camera.
__global__ void __launch_bounds__(kWarpSize) gather(const ChamferArrays arrays) {
  const int camera = int(blockIdx.x);
  const chamfer::Range tasks = arrays.tasks_of_camera[camera];
  Pull pull{};
  for (int i = tasks.begin + int(threadIdx.x); i < tasks.end; i += kWarpSize) {
    if (arrays.views[arrays.tasks[i].search.source].camera == camera) pull.add(arrays.shares[i].source);
    if (arrays.views[arrays.tasks[i].search.target].camera == camera) pull.add(arrays.shares[i].target);
  }
  pull = warp_sum(pull);
  if (threadIdx.x == 0) arrays.losses[camera] = chamfer::camera_loss(arrays.cameras[camera], pull);
}

}  // namespace

void launch_select(const ChamferArrays& arrays, cudaStream_t stream) {
  launch(select_cut, arrays.task_count, kLanes, stream, arrays);
}

void launch_backward(const ChamferArrays& arrays, cudaStream_t stream) {
  launch(backward, arrays.task_count, kLanes, stream, arrays);
}

void launch_gather(const ChamferArrays& arrays, cudaStream_t stream) {
  launch(gather, arrays.camera_count, kWarpSize, stream, arrays);
}

}  // namespace rigfit::cuda
