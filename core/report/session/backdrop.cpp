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
constexpr int kShades = 256;
constexpr std::uint8_t kNoDepth = 24;
constexpr float kEdgeStep = 0.03F;  // a step of this share of the depth is drawn half as bright

const std::array kRamp{Array3f(190, 170, 155), Array3f(150, 125, 125), Array3f(100, 95, 125), Array3f(55, 70, 110)};

int shrink_factor(int width, int height) { return (std::max(width, height) + kLongestSide - 1) / kLongestSide; }

std::array<Array3f, kShades> ramp() {
  std::array<Array3f, kShades> colours;
  for (int shade = 0; shade < kShades; ++shade) {
    const float at = float(shade) / kShades * float(kRamp.size() - 1);
    const auto step = std::size_t(at);
    colours[shade] = kRamp[step] + (at - float(step)) * (kRamp[step + 1] - kRamp[step]);
  }
  return colours;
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
  const auto row = [&](int y) {
    using Strided = Eigen::Map<const Eigen::Array<std::uint16_t, Eigen::Dynamic, 1>, 0, Eigen::InnerStride<>>;
    return Eigen::ArrayXf(
        Strided(&image.values[std::size_t(y * step) * image.width], bitmap.width, Eigen::InnerStride<>(step))
            .cast<float>());
  };
  static const std::array<Array3f, kShades> palette = ramp();
  Eigen::ArrayXf above = row(0);
  for (int y = 0; y < bitmap.height; ++y) {
    Eigen::ArrayXf z = row(y);
    Eigen::ArrayXf left = z;
    left.tail(z.size() - 1) = z.head(z.size() - 1);
    // Depth is in whole steps, so the minimum is 0 where a neighbour has none, and else 1.
    const Eigen::ArrayXf gaps = (left - z).abs() * left.min(1) + (above - z).abs() * above.min(1);
    const Eigen::ArrayXf light = (1 + (gaps / (kEdgeStep * z.max(1))).square().min(2)).inverse();
    const Eigen::ArrayXi shade = ((z - near) * (kShades / (far - near))).max(0).min(kShades - 1).cast<int>();
    std::uint8_t* pixel = &bitmap.pixels[std::size_t(3) * y * bitmap.width];
    for (Eigen::Index x = 0, width = z.size(); x < width; ++x, pixel += 3) {
      if (z[x] == 0) continue;
      const Array3f colour = palette[shade[x]] * light[x];
      for (int channel = 0; channel < 3; ++channel) pixel[channel] = std::uint8_t(colour[channel]);
    }
    above.swap(z);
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
