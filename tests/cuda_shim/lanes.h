#pragma once

#include <array>
#include <cstdint>
#include <functional>

struct dim3 {  // NOLINT(readability-identifier-naming)
  dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1) : x(across), y(down), z(deep) {}
  unsigned x, y, z;
};

extern dim3 threadIdx, blockIdx, blockDim, gridDim;

// Runs a kernel's lanes as fibers of the calling thread, one block at a time.
namespace rigfit::shim {

constexpr unsigned kMaxLanes = 1024;

// False if lanes were left waiting for others that never came.
bool run_grid(dim3 grid, dim3 block, const std::function<void()>& lane);

unsigned lane_in_warp();

// Waits for the block's other lanes, but not for those that have returned.
void meet_block();

// Waits for all 32 lanes of the warp, and returns what each brought. Any other mask is never met.
const std::array<std::uint64_t, 32>& meet_warp(unsigned mask, std::uint64_t value);

}  // namespace rigfit::shim
