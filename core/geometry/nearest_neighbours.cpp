#include "core/geometry/nearest_neighbours.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/geometry/nearest_neighbours.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rigfit::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using FloatTag = hn::CappedTag<float, kFanOut>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
constexpr FloatTag kFloat;
constexpr IntTag kInt;
constexpr int kLanes = int(hn::MaxLanes(kFloat));

struct Points {
  Floats x, y, z;
};

HWY_INLINE Points load(const Leaf& leaf, int first) {
  return {hn::Load(kFloat, leaf.x + first), hn::Load(kFloat, leaf.y + first), hn::Load(kFloat, leaf.z + first)};
}

HWY_INLINE Points broadcast(const Leaf& leaf, int slot) {
  return {hn::Set(kFloat, leaf.x[slot]), hn::Set(kFloat, leaf.y[slot]), hn::Set(kFloat, leaf.z[slot])};
}

HWY_INLINE Points gather(const CloudSpan& cloud, Ints index) {
  const Ints leaf_start = hn::AndNot(hn::Set(kInt, kFanOut - 1), index);
  const Ints offset = index + leaf_start + leaf_start;
  const Leaf& first = *cloud.leaves;
  return {hn::GatherIndex(kFloat, first.x, offset), hn::GatherIndex(kFloat, first.y, offset),
          hn::GatherIndex(kFloat, first.z, offset)};
}

HWY_INLINE Floats dot(const float (&row)[4], const Points& p) {
  const Floats partial = hn::MulAdd(hn::Set(kFloat, row[0]), p.x, hn::Set(kFloat, row[3]));
  return hn::MulAdd(hn::Set(kFloat, row[2]), p.z, hn::MulAdd(hn::Set(kFloat, row[1]), p.y, partial));
}

// Points and boxes share this rounding, so that a box never seems farther than a point inside it.
HWY_INLINE Floats squared_length(Floats x, Floats y, Floats z) { return hn::MulAdd(z, z, hn::MulAdd(y, y, x * x)); }

HWY_INLINE Floats squared_distance(const Points& a, const Points& b) {
  return squared_length(a.x - b.x, a.y - b.y, a.z - b.z);
}

HWY_INLINE Floats squared_gap(const Points& low_a, const Points& high_a, const Points& low_b, const Points& high_b) {
  const Floats zero = hn::Zero(kFloat);
  return squared_length(hn::Max(hn::Max(low_a.x - high_b.x, low_b.x - high_a.x), zero),
                        hn::Max(hn::Max(low_a.y - high_b.y, low_b.y - high_a.y), zero),
                        hn::Max(hn::Max(low_a.z - high_b.z, low_b.z - high_a.z), zero));
}

// A vector's worth of sources that lie close together, and so go through the index together.
class Packet {
 public:
  HWY_INLINE Packet(const Points& points, Ints hint, Floats bound)
      : points_(points),
        low_{hn::MinOfLanes(kFloat, points.x), hn::MinOfLanes(kFloat, points.y), hn::MinOfLanes(kFloat, points.z)},
        high_{hn::MaxOfLanes(kFloat, points.x), hn::MaxOfLanes(kFloat, points.y), hn::MaxOfLanes(kFloat, points.z)},
        best_(bound),
        nearest_(hint) {}

  // In rising order of index, which settles ties.
  HWY_INLINE void search(const CloudSpan& targets) {
    for (int block = 0; block < targets.block_count(); ++block) {
      unsigned tiles = near_boxes(targets.tile_boxes[block]) & used_slots(targets.tile_count(), block);
      for (; tiles != 0; tiles &= tiles - 1) search_tile(targets, block * kFanOut + std::countr_zero(tiles));
    }
  }

  HWY_INLINE Floats best() const { return best_; }
  HWY_INLINE Ints nearest() const { return nearest_; }

 private:
  // One bit for each box that is within reach of the packet's own box.
  HWY_INLINE unsigned near_boxes(const Boxes& boxes) const {
    const Floats reach = hn::MaxOfLanes(kFloat, best_);
    unsigned bits = 0;
    for (int first = 0; first < kFanOut; first += kLanes) {
      const Floats gap = squared_gap(low_, high_, load(boxes.low, first), load(boxes.high, first));
      bits |= unsigned(hn::BitsFromMask(kFloat, gap < reach)) << first;
    }
    return bits;
  }

  HWY_INLINE void search_tile(const CloudSpan& targets, int tile) {
    const Boxes& boxes = targets.leaf_boxes[tile];
    for (unsigned leaves = near_boxes(boxes) & used_slots(targets.leaf_count(), tile); leaves != 0;
         leaves &= leaves - 1) {
      const int slot = std::countr_zero(leaves);
      const Floats gap = squared_gap(points_, points_, broadcast(boxes.low, slot), broadcast(boxes.high, slot));
      if (!hn::AllFalse(kFloat, gap < best_)) search_leaf(targets, tile * kFanOut + slot);
    }
  }

  HWY_INLINE void search_leaf(const CloudSpan& targets, int leaf) {
    Ints index = hn::Set(kInt, leaf * kFanOut);
    HWY_UNROLL(16)
    for (int slot = 0; slot < kFanOut; ++slot, index += hn::Set(kInt, 1)) {
      const Floats distance = squared_distance(points_, broadcast(targets.leaves[leaf], slot));
      nearest_ = hn::IfThenElse(hn::RebindMask(kInt, distance < best_), index, nearest_);
      best_ = hn::Min(best_, distance);
    }
  }

  Points points_, low_, high_;
  Floats best_;
  Ints nearest_;
};

// The next float up, so that a search bounded by a known neighbour's distance still finds that neighbour.
HWY_INLINE Floats just_above(Floats value) { return hn::BitCast(kFloat, hn::BitCast(kInt, value) + hn::Set(kInt, 1)); }

// With no earlier search, each packet takes its hints from the packet before it.
void search_cloud(const CloudSpan& sources, const PoseRows& pose, const CloudSpan& targets, Neighbours& neighbours,
                  float squared_reach, bool searched_before) {
  const Floats reach = hn::Set(kFloat, squared_reach);
  Ints hint = hn::Zero(kInt);
  for (int first = 0; first < sources.size; first += kLanes) {
    const Points source = load(sources.leaves[first / kFanOut], first % kFanOut);
    const Points moved{dot(pose.m[0], source), dot(pose.m[1], source), dot(pose.m[2], source)};
    if (searched_before) hint = hn::LoadU(kInt, &neighbours.index[first]);
    Packet packet(moved, hint, hn::Min(just_above(squared_distance(moved, gather(targets, hint))), reach));
    packet.search(targets);
    hint = packet.nearest();
    hn::StoreU(hint, kInt, &neighbours.index[first]);
    hn::StoreU(hn::IfThenElse(packet.best() < reach, packet.best(), hn::Inf(kFloat)), kFloat,
               &neighbours.squared_distance[first]);
  }
}

}  // namespace
}  // namespace rigfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rigfit {

HWY_EXPORT(search_cloud);

void find_neighbours(const CloudSpan& sources, const PoseRows& target_from_source, const CloudSpan& targets,
                     Neighbours& neighbours, float squared_reach) {
  const bool searched_before = !neighbours.index.empty();
  neighbours.index.resize(std::size_t(sources.leaf_count()) * kFanOut);
  neighbours.squared_distance.resize(neighbours.index.size(), std::numeric_limits<float>::infinity());
  if (targets.size == 0) return;
  HWY_DYNAMIC_DISPATCH(search_cloud)(sources, target_from_source, targets, neighbours, squared_reach, searched_before);
}

}  // namespace rigfit
#endif
