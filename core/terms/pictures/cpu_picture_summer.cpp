#include "core/base/parallel.h"
#include "core/terms/pictures/picture_summer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/terms/pictures/cpu_picture_summer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rigfit::pictures::HWY_NAMESPACE {
namespace {

using lanes::larger;

#include "core/base/lanes_simd-inl.h"
#include "core/terms/pictures/picture_points-inl.h"

template <class Batch>
void sum_batch(const Batch batch, float* result) {  // a copy, which the compiler knows that no store can change
  Simd sums[sums_size(kOutlineColumns)];
  for (int i = 0; i < sums_size(batch.columns); ++i) sums[i] = 0.0F;
  for (int point = 0; point < batch.points(); point += kLanes) add_point(batch, point, sums);
  for (int i = 0; i < sums_size(batch.columns); ++i) result[i] = total(sums[i]);
}

void sum_tracks(const TrackBatch& batch, float* result) { sum_batch(batch, result); }
void sum_outline(const OutlineBatch& batch, float* result) { sum_batch(batch, result); }

}  // namespace
}  // namespace rigfit::pictures::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rigfit::pictures {
namespace {

HWY_EXPORT(sum_tracks);
HWY_EXPORT(sum_outline);

template <class Batch>
std::vector<float> sum_each(std::span<const Batch> batches, void (*sum_one)(const Batch&, float*)) {
  constexpr std::size_t kAtOnce = 16;  // one batch is less work than handing it to a thread
  const int size = batches.empty() ? 0 : sums_size(batches[0].columns);
  std::vector<float> sums(batches.size() * size);
  parallel_for((batches.size() + kAtOnce - 1) / kAtOnce, [&](std::size_t share) {
    for (std::size_t i = share * kAtOnce; i < std::min(batches.size(), (share + 1) * kAtOnce); ++i) {
      sum_one(batches[i], &sums[i * size]);
    }
  });
  return sums;
}

class CpuSummer : public Summer {
 public:
  const float* share(std::span<const float> borrowed) override { return borrowed.data(); }

  std::vector<float> sum(std::span<const TrackBatch> batches) override {
    return sum_each(batches, HWY_DYNAMIC_POINTER(sum_tracks));
  }

  std::vector<float> sum(std::span<const OutlineBatch> batches) override {
    return sum_each(batches, HWY_DYNAMIC_POINTER(sum_outline));
  }
};

}  // namespace

std::unique_ptr<Summer> make_cpu_summer() { return std::make_unique<CpuSummer>(); }

}  // namespace rigfit::pictures
#endif
