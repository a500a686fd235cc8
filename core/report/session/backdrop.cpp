#include "core/report/session/backdrop.h"

#include <algorithm>
#include <cmath>

#include "core/base/statistics.h"
#include "core/report/page.h"

namespace rigfit::report {
namespace {

using Eigen::Array3f;

constexpr int kLongestSide = 800;
constexpr std::size_t kBytesOfAll = 900'000;
constexpr std::size_t kRangeStride = 101;
constexpr std::uint8_t kNoDepth = 24;
constexpr float kEdgeStep = 0.03F;  // a step of this share of the depth is drawn half as bright

const std::array kRamp{Array3f(190, 170, 155), Array3f(150, 125, 125), Array3f(100, 95, 125), Array3f(55, 70, 110)};

int shrink_factor(int width, int height) { return (std::max(width, height) + kLongestSide - 1) / kLongestSide; }

Array3f ramp_colour(float share) {
  const float at = std::clamp(share, 0.0F, 0.999F) * float(kRamp.size() - 1);
  const auto step = std::size_t(at);
  return kRamp[step] + (at - float(step)) * (kRamp[step + 1] - kRamp[step]);
}

std::pair<float, float> depth_range(const DepthImage& image) {
  std::vector<float> some;
  for (std::size_t at = 0; at < image.values.size(); at += kRangeStride) {
    if (image.values[at] > 0) some.push_back(image.values[at]);
  }
  if (some.empty()) return {0, 1};
  return {quantile(some, 0.01), quantile(some, 0.9) + 1};
}

ShownView::Backdrop backdrop(const Bitmap& bitmap, const Pinhole& lens, int views) {
  return {picture_address(bitmap, kBytesOfAll / views), bitmap.width, bitmap.height, lens};
}

}  // namespace

ShownView::Backdrop backdrop_of(const DepthImage& image, int views) {
  const int step = shrink_factor(image.width, image.height);
  Bitmap bitmap{(image.width + step - 1) / step, (image.height + step - 1) / step, 3};
  bitmap.pixels.assign(std::size_t(3) * bitmap.width * bitmap.height, kNoDepth);
  const auto [near, far] = depth_range(image);
  const auto depth = [&](int x, int y) { return float(image.values[std::size_t(y * step) * image.width + x * step]); };
  for (int y = 0; y < bitmap.height; ++y) {
    for (int x = 0; x < bitmap.width; ++x) {
      const float z = depth(x, y);
      if (z == 0) continue;
      const auto gap = [&](float other) { return other > 0 ? std::abs(other - z) : 0; };
      const float edge = (gap(depth(std::max(x - 1, 0), y)) + gap(depth(x, std::max(y - 1, 0)))) / (kEdgeStep * z);
      const Array3f colour = ramp_colour((z - near) / (far - near)) / (1 + std::min(edge * edge, 2.0F));
      for (int channel = 0; channel < 3; ++channel) {
        bitmap.pixels[3 * (y * bitmap.width + x) + channel] = std::uint8_t(colour[channel]);
      }
    }
  }
  const Pinhole& lens = image.lens;
  return backdrop(bitmap, {lens.fx / step, lens.fy / step, lens.cx / step, lens.cy / step}, views);
}

ShownView::Backdrop backdrop_of(const GreyImage& picture, const DepthImage& image, int views) {
  const int factor = shrink_factor(picture.width, picture.height);
  return backdrop(
      shrunk({picture.width, picture.height, 1, picture.values}, factor),
      image.lens.scaled(double(picture.width) / factor / image.width, double(picture.height) / factor / image.height),
      views);
}

}  // namespace rigfit::report
