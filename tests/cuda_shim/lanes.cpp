#include "tests/cuda_shim/lanes.h"

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

dim3 threadIdx, blockIdx, blockDim, gridDim;

// swapcontext makes a system call each time, which would be most of a test's run time.
extern "C" void rigfit_switch_stack(void** save, void* resume);
asm(R"(
  .pushsection .text
  .globl rigfit_switch_stack
  .hidden rigfit_switch_stack
  .type rigfit_switch_stack, @function
rigfit_switch_stack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
  .popsection
)");

namespace rigfit::shim {
namespace {

constexpr std::size_t kStackWords = 8192 + 24;  // not a power of two, at which all stacks would share cache sets
constexpr std::size_t kSavedRegisters = 6;

enum class State { ready, at_warp, at_block, stuck, returned };

struct Lane {
  void* stack = nullptr;
  State state = State::ready;
  unsigned number = 0;
  dim3 index;
  std::uint64_t brought = 0;
};

const std::function<void()>* kernel = nullptr;
void* scheduler_stack = nullptr;
Lane* running = nullptr;
std::array<std::uint64_t, 32> exchanged;

void give_way(State state) {
  running->state = state;
  rigfit_switch_stack(&running->stack, scheduler_stack);
}

void run_lane() {
  (*kernel)();
  give_way(State::returned);
}

// A stack as rigfit_switch_stack leaves one, about to enter run_lane with the alignment of a call.
void* fresh_stack(unsigned lane) {
  static const auto stacks = std::make_unique_for_overwrite<void*[]>(kMaxLanes * kStackWords);
  void** return_address = &stacks[(lane + 1) * kStackWords - 2];
  return_address[0] = reinterpret_cast<void*>(&run_lane);
  return_address[1] = nullptr;
  return static_cast<void*>(return_address - kSavedRegisters);
}

// Runs a warp until its lanes have returned or wait for something beyond it.
void run_warp(std::span<Lane> warp, bool backwards) {
  while (true) {
    for (std::size_t i = 0; i < warp.size(); ++i) {
      running = &warp[backwards ? warp.size() - 1 - i : i];
      threadIdx = running->index;
      if (running->state == State::ready) rigfit_switch_stack(&scheduler_stack, running->stack);
    }
    if (std::ranges::count(warp, State::at_warp, &Lane::state) < 32) return;
    std::ranges::transform(warp, exchanged.begin(), &Lane::brought);
    for (Lane& lane : warp) lane.state = State::ready;
  }
}

bool run_block(std::span<Lane> lanes, bool backwards) {
  for (unsigned i = 0; i < lanes.size(); ++i) {
    const dim3 index(i % blockDim.x, i / blockDim.x % blockDim.y, i / blockDim.x / blockDim.y);
    lanes[i] = {.stack = fresh_stack(i), .number = i, .index = index};
  }
  const std::size_t warps = (lanes.size() + 31) / 32;
  while (true) {
    for (std::size_t i = 0; i < warps; ++i) {
      const std::size_t first = 32 * (backwards ? warps - 1 - i : i);
      run_warp(lanes.subspan(first, std::min<std::size_t>(32, lanes.size() - first)), backwards);
    }
    const std::size_t waiting = std::ranges::count(lanes, State::at_block, &Lane::state);
    const std::size_t returned = std::ranges::count(lanes, State::returned, &Lane::state);
    if (waiting == 0 || waiting + returned < lanes.size()) return returned == lanes.size();
    for (Lane& lane : lanes) {
      if (lane.state == State::at_block) lane.state = State::ready;
    }
  }
}

}  // namespace

bool run_grid(dim3 grid, dim3 block, const std::function<void()>& lane) {
  kernel = &lane;
  gridDim = grid;
  blockDim = block;
  std::vector<Lane> lanes(block.x * block.y * block.z);
  for (unsigned i = 0; i < grid.x * grid.y * grid.z; ++i) {
    blockIdx = {i % grid.x, i / grid.x % grid.y, i / grid.x / grid.y};
    if (!run_block(lanes, i % 2 == 1)) return false;
  }
  return true;
}

unsigned lane_in_warp() { return running->number % 32; }

void meet_block() { give_way(State::at_block); }

const std::array<std::uint64_t, 32>& meet_warp(unsigned mask, std::uint64_t value) {
  running->brought = value;
  give_way(mask == ~0U ? State::at_warp : State::stuck);
  return exchanged;
}

}  // namespace rigfit::shim
