#include "core/io/streams/depth_values.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cmath>

#include "rigfit/error.h"

namespace rigfit {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kMaxSide = 4096;
constexpr double kMaxSteps = 65535;
constexpr double kMillimetre = 1e-3;
constexpr double kFinestStep = 1e-4;
constexpr double kUsualNearest = 0.4;     // metres
constexpr double kWholeTolerance = 0.03;  // of a step; a float's rounding stays well below it
constexpr std::size_t kSampleStride = 211;
constexpr std::size_t kMinSamples = 200;

std::vector<float> valid_sample(std::span<const float> values, std::size_t stride) {
  std::vector<float> sample;
  for (std::size_t at = 0; at < values.size(); at += stride) {
    if (values[at] > 0 && std::isfinite(values[at])) sample.push_back(values[at]);
  }
  return sample.size() < kMinSamples && stride > 1 ? valid_sample(values, 1) : sample;
}

// Of the two readings, the one that brings the near part of the view closer to what is usual, as a ratio.
bool are_steps(std::vector<float>& sample, double unit) {
  if (sample.empty()) return false;
  const auto near = sample.begin() + std::ptrdiff_t(sample.size() / 32);
  std::ranges::nth_element(sample, near);
  return *near > kUsualNearest / std::sqrt(unit);
}

double step_for(const std::vector<float>& sample, double metres_per_value, double unit) {
  const double farthest = sample.empty() ? 0 : metres_per_value * std::ranges::max(sample);
  for (const double step : {std::min(unit, kMillimetre), kMillimetre}) {
    const auto is_whole = [factor = metres_per_value / step](float value) {
      return value * factor > kMaxSteps || std::abs(value * factor - std::rint(value * factor)) < kWholeTolerance;
    };
    if ((step == kMillimetre || farthest < step * (kMaxSteps + 0.5)) && std::ranges::all_of(sample, is_whole)) {
      return step;
    }
  }
  return std::clamp(farthest / kMaxSteps, kFinestStep, kMillimetre);
}

void round_to_steps(std::span<const float> values, float factor, std::uint16_t* steps) {
  const hn::Full128<float> floats;
  const hn::Full64<std::uint16_t> words;
  const auto rounded = [&](auto depth) {
    depth = hn::Mul(depth, hn::Set(floats, factor));
    const auto valid = hn::And(hn::Gt(depth, hn::Zero(floats)), hn::Lt(depth, hn::Set(floats, kMaxSteps + 0.5)));
    return hn::DemoteTo(words, hn::NearestInt(hn::IfThenElseZero(valid, depth)));
  };
  std::size_t at = 0;
  for (; at + 4 <= values.size(); at += 4) hn::StoreU(rounded(hn::LoadU(floats, &values[at])), words, steps + at);
  hn::StoreN(rounded(hn::LoadN(floats, values.data() + at, values.size() - at)), words, steps + at, values.size() - at);
}

}  // namespace

void expect_depth_size(std::size_t width, std::size_t height, const std::filesystem::path& file) {
  if (width > 0 && height > 0 && width <= kMaxSide && height <= kMaxSide) return;
  throw InputError(file, fmt::format("is {}x{} pixels", width, height),
                   fmt::format("Export depth with 1 to {} pixels a side", kMaxSide), ErrorCode::over_limit);
}

StackShape stack_shape(std::vector<std::size_t> shape, const std::filesystem::path& file) {
  constexpr std::size_t kMaxChannels = 4;
  const std::string given = fmt::format("({})", fmt::join(shape, ", "));
  std::erase(shape, 1);
  if (shape.size() == 2) shape.insert(shape.begin(), 1);
  if (shape.size() != 3 || shape[0] == 0 || shape[2] <= kMaxChannels) {
    throw InputError(file, fmt::format("has the shape {}, which is not that of depth", given),
                     "Save one channel, as (height, width) or (frames, height, width)");
  }
  expect_depth_size(shape[2], shape[1], file);
  return {shape[0], int(shape[1]), int(shape[2])};
}

void set_depth_values(DepthImage& image, std::span<const float> values, bool were_integers, double unit) {
  std::vector<float> sample = valid_sample(values, kSampleStride);
  const double metres_per_value = were_integers || are_steps(sample, unit) ? unit : 1;
  image.metres_per_unit = step_for(sample, metres_per_value, unit);
  image.values.resize(values.size());
  round_to_steps(values, float(metres_per_value / image.metres_per_unit), image.values.data());
}

}  // namespace rigfit
