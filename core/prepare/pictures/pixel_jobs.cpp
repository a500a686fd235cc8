#include "core/prepare/pictures/pixel_jobs.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/prepare/pictures/pixel_jobs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rigfit::pictures::HWY_NAMESPACE {
namespace {

using lanes::larger, lanes::magnitude, lanes::smaller, lanes::whole_part;

#include "core/base/lanes_simd-inl.h"
#include "core/prepare/pictures/pixel_jobs-inl.h"
// It needs those.
#include "core/prepare/pictures/follow-inl.h"

void halve_all(const Halving& shared) {
  const Halving job = shared;  // a copy, which the compiler knows that no store can change
  for (int y = 0; y < job.to.height; ++y) {
    for (int x = 0; x < job.to.width; x += kLanes) halve<Simd>(job, x, y);
  }
}

void rate_all(const CornerRating& shared) {
  const CornerRating job = shared;
  for (int y = 0; y < job.now.height + 2; ++y) {
    for (int x = 0; x < job.now.width; x += kLanes) sum_corner_row<Simd>(job, x, y);
    for (int x = 0; x < job.now.width && y >= 2; x += kLanes) rate_corner<Simd>(job, x, y - 2);
  }
}

void follow_all(const Following& job, int features) {
  for (int index = 0; index < features; ++index) follow<Simd>(job, index);
}

void take_medians(const MedianTaking& job) {
  for (int pixel = 0; pixel < job.pixels; pixel += kLanes) take_median<Simd>(job, pixel);
}

void find_folds(const FoldFinding& shared) {
  const FoldFinding job = shared;
  for (int edge = 0; edge < job.edges; edge += kLanes) find_fold<Simd>(job, edge);
}

}  // namespace
}  // namespace rigfit::pictures::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rigfit::pictures {
namespace {

HWY_EXPORT(halve_all);
HWY_EXPORT(rate_all);
HWY_EXPORT(follow_all);
HWY_EXPORT(take_medians);
HWY_EXPORT(find_folds);

}  // namespace

void run(const Halving& job) { HWY_DYNAMIC_DISPATCH(halve_all)(job); }
void run(const CornerRating& job) { HWY_DYNAMIC_DISPATCH(rate_all)(job); }
void run(const Following& job, int features) { HWY_DYNAMIC_DISPATCH(follow_all)(job, features); }
void run(const MedianTaking& job) { HWY_DYNAMIC_DISPATCH(take_medians)(job); }
void run(const FoldFinding& job) { HWY_DYNAMIC_DISPATCH(find_folds)(job); }

}  // namespace rigfit::pictures
#endif
