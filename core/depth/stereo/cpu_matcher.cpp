#include <algorithm>

#include "core/depth/stereo/planes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/depth/stereo/cpu_matcher.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rigfit::stereo::HWY_NAMESPACE {
namespace {

#include "core/base/lanes_simd-inl.h"
// The next three build on each other, in this order.
#include "core/depth/stereo/simd-inl.h"
//
#include "core/depth/stereo/paths-inl.h"
#include "core/depth/stereo/stages-inl.h"

// A path's costs at each cell of one row. Between the cells lie slots that no path takes.
class PathRow {
 public:
  explicit PathRow(const Shape& shape)
      : slots_(shape.disparities),
        costs_(std::size_t(shape.width + 3) * (slots_ + kByteLanes), kNoSlot),
        least_(shape.width + 2) {
    for (int x = -1; x <= shape.width; ++x) std::fill_n(costs(x), slots_, 0);
  }

  // The cells -1 and `width` stay at zero, for paths to start from.
  std::uint8_t* costs(int x) { return &costs_[(x + 1) * (slots_ + kByteLanes) + kByteLanes]; }

  // Takes the path on to cell `x`, from cell `from` of `row`.
  RIGFIT_POINT void extend(int x, const std::uint8_t* matching, PathRow& row, int from) {
    const std::uint8_t* previous = row.costs(from);
    std::uint8_t* next = costs(x);
    const Costs least = row.least_[from + 1];
    Costs lowest = kNoSlot;
    for (int slot = 0, end = slots_; slot < end; slot += kByteLanes) {
      const Costs cost = path_cost(Costs(matching + slot), Costs(previous + slot), Costs(previous + slot - 1),
                                   Costs(previous + slot + 1), least);
      store(cost, next + slot);
      lowest = smaller(lowest, cost);
    }
    least_[x + 1] = hn::GetLane(least_lane(lowest).v);
  }

 private:
  int slots_;
  std::vector<std::uint8_t> costs_;
  std::vector<std::uint8_t> least_;
};

void fill_matching_costs(const Planes& planes, int y, std::uint8_t* costs) {
  const int width = planes.shape.width, slots = planes.shape.disparities;
  const Census left = planes.census[0], right = planes.census[1];
  for (int x = 0; x < width; ++x, costs += slots) {
    const int cell = y * width + x, first = right_column(cell, 0, slots);
    const Costs own[] = {left.bytes[0][cell], left.bytes[1][cell], left.bytes[2][cell]};
    for (int slot = 0; slot < slots; slot += kByteLanes) {
      const int other = first + slot;
      store(matching_cost(
                own, {Costs(right.bytes[0] + other), Costs(right.bytes[1] + other), Costs(right.bytes[2] + other)}),
            costs + slot);
    }
    std::fill_n(costs, std::max(0, -right_column(x, 0, slots)), kOutside);
  }
}

// Picks the winners of one row's cells, as both eyes see them.
class Contest {
 public:
  explicit Contest(const Shape& shape)
      : slots_(shape.disparities),
        winners_(shape.width),
        right_totals_(shape.width + slots_),
        right_slots_(shape.width + slots_) {}

  void begin_row() { std::ranges::fill(right_totals_, kWorstTotal); }

  // The cells must come from the left.
  RIGFIT_POINT void add(int x, const std::uint8_t* const (&paths)[4]) {
    std::uint8_t padded[kMaxDisparities + 2];
    std::uint8_t *totals = padded + 1, *right_totals = &right_totals_[x], *right_slots = &right_slots_[x];
    const int slots = slots_;
    Costs lowest = kWorstTotal, lowest_slot = 0;
    for (int slot = 0; slot < slots; slot += kByteLanes) {
      const Costs total =
          Costs(paths[0] + slot) + Costs(paths[1] + slot) + Costs(paths[2] + slot) + Costs(paths[3] + slot);
      const Costs numbers = numbers_from(slot), best = smaller(total, Costs(right_totals + slot));
      store(total, totals + slot);
      store(best, right_totals + slot);
      store(hn::IfThenElse(hn::Eq(best.v, total.v), numbers.v, Costs(right_slots + slot).v), right_slots + slot);
      lowest_slot = hn::IfThenElse(hn::Lt(total.v, lowest.v), numbers.v, lowest_slot.v);
      lowest = smaller(lowest, total);
    }
    const Costs least = least_lane(lowest);
    const Costs winner = least_lane(hn::IfThenElse(hn::Eq(lowest.v, least.v), lowest_slot.v, Costs(255).v));
    Costs rival = kWorstTotal;
    for (int slot = 0; slot < slots; slot += kByteLanes) {
      const auto beside = hn::Lt(hn::AbsDiff(numbers_from(slot).v, winner.v), Costs(2).v);
      rival = smaller(rival, hn::Or(Costs(totals + slot).v, hn::VecFromMask(Bytes(), beside)));
    }
    const int slot = hn::GetLane(winner.v);
    totals[-1] = totals[slots] = kWorstTotal;
    winners_[x] = {slot, totals[slot], totals[slot - 1], totals[slot + 1], hn::GetLane(least_lane(rival).v)};
  }

  void end_row(float* disparities) const {
    for (int x = 0; const Winner& winner : winners_) {
      disparities[x] = eyes_agree(winner.slot, right_slots_[x + winner.slot]) ? clear_disparity(winner, x, slots_) : 0;
      ++x;
    }
  }

 private:
  RIGFIT_POINT static Costs numbers_from(int slot) { return Costs(hn::Iota(Bytes(), 0)) + slot; }

  int slots_;
  std::vector<Winner> winners_;
  std::vector<std::uint8_t> right_totals_;  // at x + slot, which is one place for each of the right eye's cells
  std::vector<std::uint8_t> right_slots_;
};

struct Cpu {
  std::uint8_t* downward;  // the only path whose costs are kept for every cell

  // A row's last vector overlaps the one before it, where it writes the same values again.
  template <class Stage>
  void each(const Stage stage, int width, int height) const {
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; x += kLanes) stage.template run<Simd>(std::min(x, width - kLanes), y);
    }
  }

  void follow_paths(const Planes& planes) const {
    follow_downward(planes);
    follow_the_rest(planes);
  }

  void follow_downward(const Planes& planes) const {
    const int width = planes.shape.width, slots = planes.shape.disparities;
    std::vector<std::uint8_t> matching(std::size_t(width) * slots);
    PathRow above(planes.shape), here(planes.shape);
    for (int y = 0; y < planes.shape.height; ++y, std::swap(above, here)) {
      fill_matching_costs(planes, y, matching.data());
      for (int x = 0; x < width; ++x) here.extend(x, &matching[x * slots], above, x);
      for (int x = 0; x < width; ++x) std::copy_n(here.costs(x), slots, downward + std::size_t(y * width + x) * slots);
    }
  }

  void follow_the_rest(const Planes& planes) const {
    const int width = planes.shape.width, slots = planes.shape.disparities;
    std::vector<std::uint8_t> matching(std::size_t(width) * slots);
    PathRow below(planes.shape), upward(planes.shape), rightward(planes.shape), leftward(planes.shape);
    Contest contest(planes.shape);
    for (int y = planes.shape.height - 1; y >= 0; --y, std::swap(below, upward)) {
      fill_matching_costs(planes, y, matching.data());
      // Each step along the row waits for the one before, so three paths take turns.
      for (int x = 0, back = width - 1; x < width; ++x, --back) {
        rightward.extend(x, &matching[x * slots], rightward, x - 1);
        leftward.extend(back, &matching[back * slots], leftward, back + 1);
        upward.extend(x, &matching[x * slots], below, x);
      }
      contest.begin_row();
      for (int x = 0; x < width; ++x) {
        contest.add(
            x, {downward + std::size_t(y * width + x) * slots, upward.costs(x), rightward.costs(x), leftward.costs(x)});
      }
      contest.end_row(planes.fields[0].disparity.row(y));
    }
  }
};

void match(const Planes& planes, std::uint8_t* volume) {
  Cpu cpu{volume};
  run_stages(cpu, planes);
}

}  // namespace
}  // namespace rigfit::stereo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rigfit::stereo {
namespace {

HWY_EXPORT(match);

}  // namespace

std::vector<float> match_on_cpu(const Shape& shape, std::span<float> pictures) {
  // Fresh pages would take as long as the matching.
  thread_local std::vector<float> work;
  thread_local std::vector<std::uint8_t> bytes;
  work.assign(Planes::work_floats(shape), 0);
  bytes.resize(std::max(bytes.size(), Planes::census_bytes(shape) + shape.cells() * shape.disparities));
  HWY_DYNAMIC_DISPATCH(match)
  (Planes(shape, pictures.data(), work.data(), bytes.data()), bytes.data() + Planes::census_bytes(shape));
  return {work.data(), work.data() + Plane::floats(shape.width, shape.height)};
}

}  // namespace rigfit::stereo
#endif
