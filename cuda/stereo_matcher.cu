#include <algorithm>
#include <array>

#include "core/depth/stereo/scalar.h"
#include "cuda/borrowed.h"

namespace rigfit::stereo {
namespace {

using namespace scalar;
using cuda::kWholeWarp;

constexpr int kLanes = cuda::kWarpSize;
constexpr int kThreads = 128;
constexpr int kContestThreads = 512;
constexpr int kPaths = 4;
static_assert(kDisparityStep == kLanes);

template <class Stage>
__global__ __launch_bounds__(kThreads) void run_stage(const Stage stage, int width, int height) {
  const int index = int(blockIdx.x * kThreads + threadIdx.x);
  if (index < width * height) stage.template run<float>(index % width, index / width);
}

__device__ __forceinline__ int cost_of(const Census& left, const Census& right, int cell, int x, int slot, int slots) {
  const int other = right_column(cell, slot, slots);
  const int cost = matching_cost<int>({left.bytes[0][cell], left.bytes[1][cell], left.bytes[2][cell]},
                                      {right.bytes[0][other], right.bytes[1][other], right.bytes[2][other]});
  return right_column(x, slot, slots) < 0 ? kOutside : cost;
}

// A warp follows one row or column in one direction. Each lane keeps kEach neighbouring slots in its registers.
template <int kEach>
__global__ __launch_bounds__(kLanes) void follow_path(Shape shape, Census left, Census right, std::uint8_t* volumes) {
  const int path = int(blockIdx.y), line = int(blockIdx.x), lane = int(threadIdx.x);
  const bool across = path < 2, backwards = path % 2 == 1;
  if (line >= (across ? shape.height : shape.width)) return;
  const int length = across ? shape.width : shape.height;
  std::uint8_t* volume = volumes + path * shape.cells() * shape.disparities;
  int costs[kEach + 2] = {}, least = 0;  // with the neighbouring lanes' nearest at either end
  for (int step = 0; step < length; ++step) {
    const int along = backwards ? length - 1 - step : step;
    const int x = across ? along : line, cell = (across ? line : along) * shape.width + x;
    const int from_below = __shfl_up_sync(kWholeWarp, costs[kEach], 1);
    const int from_above = __shfl_down_sync(kWholeWarp, costs[1], 1);
    int before = lane == 0 ? kNoSlot : from_below, lowest = kNoSlot;
    costs[kEach + 1] = lane == kLanes - 1 ? kNoSlot : from_above;
#pragma unroll
    for (int i = 1; i <= kEach; ++i) {
      const int slot = lane * kEach + i - 1, same = costs[i];
      costs[i] = path_cost(cost_of(left, right, cell, x, slot, shape.disparities), same, before, costs[i + 1], least);
      volume[std::size_t(cell) * shape.disparities + slot] = std::uint8_t(costs[i]);
      lowest = smaller(lowest, costs[i]);
      before = same;
    }
    least = __reduce_min_sync(kWholeWarp, lowest);
  }
}

// A block takes a row, and each of its warps one cell at a time. A total and its slot share a word, whose least value
// is the first best slot whatever the order of the atomics.
__global__ __launch_bounds__(kContestThreads) void pick_winners(Shape shape, const std::uint8_t* volumes, Plane found) {
  __shared__ int right_best[kMaxCellsAcross + kMaxDisparities];
  __shared__ int won[kMaxCellsAcross];
  const int y = int(blockIdx.x), thread = int(threadIdx.x), lane = thread % kLanes, slots = shape.disparities;
  const std::size_t volume = shape.cells() * slots;
  constexpr int kNone = (kWorstTotal + 1) * kMaxDisparities;
  for (int i = thread; i < shape.width + slots; i += kContestThreads) right_best[i] = kNone;
  __syncthreads();
  for (int x = thread / kLanes; x < shape.width; x += kContestThreads / kLanes) {
    const std::uint8_t* costs = volumes + std::size_t(y * shape.width + x) * slots;
    const auto total = [&](int slot) {
      if (slot < 0 || slot >= slots) return kWorstTotal;
      return costs[slot] + costs[volume + slot] + costs[2 * volume + slot] + costs[3 * volume + slot];
    };
    int best = kNone, rival = kWorstTotal;
    for (int slot = lane; slot < slots; slot += kLanes) {
      const int word = total(slot) * kMaxDisparities + slot;
      atomicMin(&right_best[x + slot], word);
      best = smaller(best, word);
    }
    const int winner = __reduce_min_sync(kWholeWarp, best) % kMaxDisparities;
    for (int slot = lane; slot < slots; slot += kLanes) {
      if (slot < winner - 1 || slot > winner + 1) rival = smaller(rival, total(slot));
    }
    rival = __reduce_min_sync(kWholeWarp, rival);
    if (lane != 0) continue;
    won[x] = winner;
    found.row(y)[x] = clear_disparity({winner, total(winner), total(winner - 1), total(winner + 1), rival}, x, slots);
  }
  __syncthreads();
  for (int x = thread; x < shape.width; x += kContestThreads) {
    if (!eyes_agree(won[x], right_best[x + won[x]] % kMaxDisparities)) found.row(y)[x] = 0;
  }
}

// What one pair needs on a GPU.
struct Kit {
  cuda::Stream stream;
  cuda::DeviceBuffer<float> pictures;
  cuda::DeviceBuffer<float> work;
  cuda::DeviceBuffer<std::uint8_t> census;
  cuda::DeviceBuffer<std::uint8_t> volumes;

  template <class Stage>
  void each(const Stage& stage, int width, int height) const {
    cuda::launch(run_stage<Stage>, cuda::blocks_for(width * height, kThreads), kThreads, stream, stage, width, height);
  }

  void follow_paths(const Planes& planes) const {
    const std::array kernels{follow_path<1>, follow_path<2>, follow_path<3>, follow_path<4>,
                             follow_path<5>, follow_path<6>, follow_path<7>, follow_path<8>};
    const Shape& shape = planes.shape;
    cuda::launch(kernels.at(shape.disparities / kLanes - 1), dim3(std::max(shape.width, shape.height), kPaths), kLanes,
                 stream, shape, planes.census[0], planes.census[1], volumes.data());
    cuda::launch(pick_winners, shape.height, kContestThreads, stream, shape, volumes.data(),
                 planes.fields[0].disparity);
  }
};

}  // namespace

std::vector<float> match_on_gpu(const Shape& shape, std::span<const float> pictures, int gpu) {
  const cuda::Borrowed<Kit> own(gpu);
  own->pictures.make_room(pictures.size());
  own->work.make_room(Planes::work_floats(shape));
  own->census.make_room(Planes::census_bytes(shape));
  own->volumes.make_room(kPaths * shape.cells() * shape.disparities);
  own->pictures.upload(pictures, own->stream);
  own->work.clear(own->stream);
  run_stages(*own, Planes(shape, own->pictures.data(), own->work.data(), own->census.data()));
  std::vector<float> sure(Plane::floats(shape.width, shape.height));
  own->work.download(sure, own->stream);
  own->stream.wait();
  return sure;
}

}  // namespace rigfit::stereo
