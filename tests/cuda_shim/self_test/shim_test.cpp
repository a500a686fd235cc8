#include <catch2/catch_test_macros.hpp>
#include <future>
#include <numeric>
#include <vector>

#include "cuda/borrowed.h"

namespace rigfit::cuda {
namespace {

constexpr int kLanes = 64;

__global__ void sum_blocks(const int* values, int* sums, bool with_barrier) {
  __shared__ int of_warp[kLanes / kWarpSize];
  int sum = values[blockIdx.x * kLanes + threadIdx.x];
  for (unsigned delta = kWarpSize / 2; delta > 0; delta /= 2) sum += __shfl_down_sync(kWholeWarp, sum, delta);
  if (threadIdx.x % kWarpSize == 0) of_warp[threadIdx.x / kWarpSize] = sum;
  if (with_barrier) __syncthreads();
  if (threadIdx.x == 0) sums[blockIdx.x] = of_warp[0] + of_warp[1];
}

__global__ void shuffle_without_lane_zero() {
  if (threadIdx.x > 0) __shfl_xor_sync(kWholeWarp, 1, 1);
}

std::vector<int> block_sums(bool with_barrier) {
  std::vector<int> values(2 * kLanes);
  std::iota(values.begin(), values.end(), 0);
  use_gpu(0);
  const Stream stream;
  const DeviceBuffer<int> input(values, stream);
  const DeviceBuffer<int> output(2);
  launch(sum_blocks, 2, kLanes, stream, input.data(), output.data(), with_barrier);
  std::vector<int> sums(2);
  output.download(sums, stream);
  stream.wait();
  return sums;
}

TEST_CASE("a reduction is right only with its barrier") {
  CHECK(block_sums(true) == std::vector{2016, 6112});
  CHECK(block_sums(false) != std::vector{2016, 6112});
}

TEST_CASE("a shuffle that a lane skips fails the launch") {
  use_gpu(0);
  const Stream stream;
  launch(shuffle_without_lane_zero, 1, kWarpSize, stream);
  CHECK_THROWS(stream.wait());
}

TEST_CASE("a copy reads and writes the host's memory only once the stream is waited for") {
  use_gpu(0);
  const Stream stream;
  DeviceBuffer<int> buffer(1);
  std::vector from{1}, to{0};
  buffer.upload(from, stream);
  buffer.download(to, stream);
  from[0] = 7;
  CHECK(to[0] == 0);
  stream.wait();
  CHECK(to[0] == 7);
}

TEST_CASE("a thread must choose its GPU") {
  use_gpu(0);
  CHECK_THROWS(std::async(std::launch::async, [] { return DeviceBuffer<int>(1).size(); }).get());
}

TEST_CASE("a kit is lent to one borrower at a time, and comes back with its copies done") {
  struct Kit {
    Stream stream;
    DeviceBuffer<int> buffer;
  };
  std::vector values{7};
  {
    const Borrowed<Kit> first(0);
    first->buffer.make_room(1);
    first->buffer.upload(values, first->stream);
  }
  values[0] = 0;
  const Borrowed<Kit> again(0), other(0);
  CHECK(other->buffer.size() == 0);
  again->buffer.download(values, again->stream);
  again->stream.wait();
  CHECK(values[0] == 7);
}

}  // namespace
}  // namespace rigfit::cuda
