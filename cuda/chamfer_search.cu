// Nearest neighbours, without a distance matrix. A warp holds 64 sources that lie close together in registers, and
// streams the target's tiles through shared memory, skipping the tiles and leaves whose boxes are out of reach.
#include "cuda/chamfer_kernels.h"

namespace rigfit::cuda {
namespace {

constexpr int kWarps = 4;
constexpr int kPerLane = 2;  // sources that share each load of a target
constexpr int kPerWarp = kPerLane * kWarpSize;

// Points and boxes share this rounding, so that a box never seems farther than a point inside it.
__device__ float squared_length(float x, float y, float z) { return fmaf(z, z, fmaf(y, y, x * x)); }

__device__ float squared_distance(const Point& a, const Point& b) {
  return squared_length(a.x - b.x, a.y - b.y, a.z - b.z);
}

__device__ float squared_gap(const Point& low, const Point& high, const Boxes& boxes, int slot) {
  const Point below = boxes.low.at(slot) - high;
  const Point above = low - boxes.high.at(slot);
  return squared_length(fmaxf(fmaxf(below.x, above.x), 0), fmaxf(fmaxf(below.y, above.y), 0),
                        fmaxf(fmaxf(below.z, above.z), 0));
}

// The next float up, so that a search bounded by a known neighbour's distance still finds that neighbour.
__device__ float just_above(float value) { return __uint_as_float(__float_as_uint(value) + 1); }

__device__ float warp_max(float value) {
  for (unsigned flip = kWarpSize / 2; flip > 0; flip /= 2)
    value = fmaxf(value, __shfl_xor_sync(kWholeWarp, value, flip));
  return value;
}

// The largest of `sign` times each coordinate, over the warp's sources.
__device__ Point warp_corner(const Point (&points)[kPerLane], float sign) {
  Point most = points[0] * sign;
  for (const Point& point : points) {
    most = {fmaxf(most.x, point.x * sign), fmaxf(most.y, point.y * sign), fmaxf(most.z, point.z * sign)};
  }
  return Point{warp_max(most.x), warp_max(most.y), warp_max(most.z)} * sign;
}

// The inner loop only takes minima. Which point of the best leaf gave the minimum is looked up once, at the end.
struct Packet {
  Point points[kPerLane];
  float best[kPerLane];
  int best_leaf[kPerLane];
  Point low, high;

  // One bit for each box that is within reach of the warp's own box.
  __device__ unsigned near_boxes(const Boxes& boxes, int lane) const {
    float reach = 0;
    for (const float bound : best) reach = fmaxf(reach, bound);
    reach = warp_max(reach);
    return __ballot_sync(kWholeWarp, lane < kFanOut && squared_gap(low, high, boxes, lane % kFanOut) < reach);
  }

  __device__ bool any_near(const Boxes& boxes, int slot) const {
    bool near = false;
    for (int i = 0; i < kPerLane; ++i) near |= squared_gap(points[i], points[i], boxes, slot) < best[i];
    return __any_sync(kWholeWarp, near);
  }

  __device__ void search_leaf(const Leaf& leaf, int number) {
    float least[kPerLane];
    for (int i = 0; i < kPerLane; ++i) least[i] = best[i];
#pragma unroll
    for (int slot = 0; slot < kFanOut; ++slot) {
      for (int i = 0; i < kPerLane; ++i) least[i] = fminf(least[i], squared_distance(points[i], leaf.at(slot)));
    }
    for (int i = 0; i < kPerLane; ++i) {
      if (least[i] < best[i]) best_leaf[i] = number;
      best[i] = least[i];
    }
  }

  __device__ int nearest(int i, const Leaf* leaves) const {
    int found = 0;
    for (int slot = kFanOut - 1; slot >= 0; --slot) {
      if (squared_distance(points[i], leaves[best_leaf[i]].at(slot)) == best[i]) found = slot;
    }
    return best_leaf[i] * kFanOut + found;
  }
};

__device__ void stage(const Leaf* leaves, int count, Leaf* staged, int lane) {
  __syncwarp();
  for (int i = lane; i < count * int(sizeof(Leaf) / sizeof(float4)); i += kWarpSize) {
    reinterpret_cast<float4*>(staged)[i] = reinterpret_cast<const float4*>(leaves)[i];
  }
  __syncwarp();
}

template <bool kSkipFar>
__device__ void search_tile(Packet& packet, const CloudSpan& targets, int tile, Leaf* staged, int lane) {
  const int count = min(targets.leaf_count() - tile * kFanOut, kFanOut);
  unsigned leaves = used_slots(targets.leaf_count(), tile);
  if (kSkipFar) leaves &= packet.near_boxes(targets.leaf_boxes[tile], lane);
  if (leaves != 0) stage(targets.leaves + tile * kFanOut, count, staged, lane);
  for (; leaves != 0; leaves &= leaves - 1) {
    const int slot = __ffs(leaves) - 1;
    if (!kSkipFar || packet.any_near(targets.leaf_boxes[tile], slot)) {
      packet.search_leaf(staged[slot], tile * kFanOut + slot);
    }
  }
}

// Tiles and leaves are taken in rising order, which settles ties.
template <bool kSkipFar>
__global__ void __launch_bounds__(kWarps* kWarpSize) search(const ChamferArrays arrays) {
  __shared__ Leaf staged[kWarps][kFanOut];
  const ChamferArrays::Task& task = arrays.tasks[blockIdx.x];
  const CloudSpan sources = arrays.views[task.search.source].cloud;
  const CloudSpan targets = arrays.views[task.search.target].cloud;
  const int warp = int(threadIdx.x / kWarpSize);
  const int lane = int(threadIdx.x % kWarpSize);
  const int first = (int(blockIdx.y) * kWarps + warp) * kPerWarp;
  if (first >= sources.size) return;

  const PoseRows pose = arrays.pose_of(task.search);
  Packet packet;
  for (int i = 0; i < kPerLane; ++i) {
    const int source = min(first + i * int(kWarpSize) + lane, sources.size - 1);
    const int hint = task.nearest[source];
    packet.points[i] = pose * point_at(sources.leaves, source);
    packet.best[i] = just_above(squared_distance(packet.points[i], point_at(targets.leaves, hint)));
    packet.best_leaf[i] = hint / kFanOut;
  }
  packet.low = warp_corner(packet.points, -1);
  packet.high = warp_corner(packet.points, 1);

  for (int block = 0; block < targets.block_count(); ++block) {
    unsigned tiles = used_slots(targets.tile_count(), block);
    if (kSkipFar) tiles &= packet.near_boxes(targets.tile_boxes[block], lane);
    for (; tiles != 0; tiles &= tiles - 1) {
      search_tile<kSkipFar>(packet, targets, block * kFanOut + __ffs(tiles) - 1, staged[warp], lane);
    }
  }
  for (int i = 0; i < kPerLane; ++i) {
    const int source = first + i * int(kWarpSize) + lane;
    if (source >= sources.size) continue;
    task.nearest[source] = packet.nearest(i, targets.leaves);
    task.squares[source] = packet.best[i];
  }
}

template <bool kSkipFar>
void launch_all(const ChamferArrays& arrays, cudaStream_t stream) {
  const dim3 grid(arrays.task_count, blocks_for(arrays.most_points, kWarps * kPerWarp));
  launch(search<kSkipFar>, grid, kWarps * kWarpSize, stream, arrays);
}

}  // namespace

void launch_search(const ChamferArrays& arrays, cudaStream_t stream) { launch_all<true>(arrays, stream); }

void launch_search_of_every_pair(const ChamferArrays& arrays, cudaStream_t stream) {
  launch_all<false>(arrays, stream);
}

}  // namespace rigfit::cuda
