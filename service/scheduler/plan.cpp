#include "service/scheduler/plan.h"

#include <algorithm>

#include "rigfit/error.h"

namespace rigfit::batch {
namespace {

constexpr int kUsualSlots = 2;  // one's kernels run while the other is on the host

std::vector<Card> chosen_cards(std::vector<Card> cards, const std::vector<int>& wanted) {
  for (const int index : wanted) {
    if (std::ranges::count(cards, index, &Card::index) > 0) continue;
    throw InputError("--gpus names GPU " + std::to_string(index) + ", which is not usable here",
                     "Count from 0 within CUDA_VISIBLE_DEVICES, as rigfit doctor does, or leave out --gpus");
  }
  if (!wanted.empty())
    std::erase_if(cards, [&](const Card& card) { return std::ranges::count(wanted, card.index) == 0; });
  return cards;
}

}  // namespace

Plan make_plan(const Resources& resources, const WorkerOptions& options) {
  const std::vector<Card> cards = chosen_cards(resources.cards, options.gpus);
  const int quota = resources.cpu_quota;
  const int cores = std::min(resources.cores, quota);
  const int pool_share = std::max(1, options.cpu_workers ? std::min(options.cpu_workers, quota - 1) : cores / 4);
  const int slot_cores = std::max(1, cores - pool_share);
  // However large the pool, no card should stand idle for want of a slot.
  const int usual_slots = std::max(slot_cores, std::min(int(cards.size()), cores));
  const int most_slots = std::max(1, std::min(options.slots_per_gpu ? quota : usual_slots, quota - pool_share));
  std::int64_t memory = resources.memory_bytes - kSupervisorBytes - kPoolWorkerBytes;

  Plan plan{.pool_beside_slots = pool_share};
  for (int slot = 1; slot <= (options.slots_per_gpu ? options.slots_per_gpu : kUsualSlots); ++slot) {
    for (const Card& card : cards) {
      if (slot > 1 && card.exclusive) continue;
      if (slot * kSlotCardBytes > card.free_bytes || memory < kSlotHostBytes || std::ssize(plan.seats) == most_slots)
        continue;
      plan.seats.push_back({card.index});
      memory -= kSlotHostBytes;
    }
  }
  const int slots = int(plan.seats.size());
  for (int slot = 0; slot < slots; ++slot) {
    const auto share_of = [&](int shared) { return std::max(1, shared / slots + int(slot < shared % slots)); };
    plan.seats[slot].threads = share_of(slot_cores);
    plan.seats[slot].threads_alone = share_of(cores);
  }

  const int wanted = options.cpu_workers ? std::min(options.cpu_workers, quota) : cores;
  const std::int64_t fitting = 1 + std::max(0L, memory) / kPoolWorkerBytes;
  plan.seats.resize(plan.seats.size() + std::min<std::int64_t>(wanted, fitting));
  return plan;
}

}  // namespace rigfit::batch
