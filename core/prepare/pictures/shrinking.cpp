#include "core/prepare/pictures/shrinking.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/prepare/pictures/shrinking.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rigfit::pictures::HWY_NAMESPACE {
namespace {

// `factor` is an int, or a constant for which the compiler vectorises the loop.
void average_row(const PlaneView& plane, auto factor, int y, float* __restrict means) {
  const int width = plane.width / factor;
  const std::uint8_t* first = plane.values + std::ptrdiff_t(y) * factor * plane.stride;
  for (int x = 0; x < width; ++x) {
    int sum = 0;
    for (int row = 0; row < factor; ++row) {
      for (int column = 0; column < factor; ++column) sum += first[row * plane.stride + x * factor + column];
    }
    means[x] = float(sum) * (1 / float(factor * factor));
  }
}

// Luma above black.
void luma_row(const PictureView& picture, int factor, int y, float* __restrict row) {
  if (factor == 1) average_row(picture.luma, std::integral_constant<int, 1>(), y, row);
  if (factor == 2) average_row(picture.luma, std::integral_constant<int, 2>(), y, row);
  if (factor > 2) average_row(picture.luma, factor, y, row);
  const float black = picture.full_range ? 0 : 16;
  for (int x = 0, width = picture.luma.width / factor; x < width; ++x) row[x] = row[x] > black ? row[x] - black : 0;
}

void brightness(const PictureView& picture, int factor, const Plane& to) {
  constexpr float kGlare = 6;  // keeps the root from magnifying noise in the dark
  for (int y = 0; y < to.height; ++y) {
    float* row = to.at(0, y);
    luma_row(picture, factor, y, row);
    for (int x = 0, width = to.width; x < width; ++x) row[x] = 16 * std::sqrt(row[x] + kGlare);
  }
}

void colours(const PictureView& picture, int factor, float* pixels) {
  constexpr int kGrey = 128;
  const int width = picture.luma.width / factor, height = picture.luma.height / factor;
  std::vector<int> columns(width);
  for (int x = 0; x < width; ++x) columns[x] = (x * factor + factor / 2) * picture.blue.width / picture.luma.width;
  for (int y = 0; y < height; ++y, pixels += width) {
    luma_row(picture, factor, y, pixels);
    for (int x = 0; x < width; ++x) {
      const int halves = int(2 * pixels[x]), luma = (halves + 1) / 2;
      pixels[x] = float(luma) * kLumaStep + kGrey * (kBlueStep + 1);
    }
    if (!picture.blue.values) continue;
    const std::ptrdiff_t row = (y * factor + factor / 2) * picture.blue.height / picture.luma.height;
    const std::uint8_t* blue = picture.blue.values + row * picture.blue.stride;
    const std::uint8_t* red = picture.red.values + row * picture.red.stride;
    for (int x = 0; x < width; ++x)
      pixels[x] += float((blue[columns[x]] - kGrey) * int(kBlueStep) + red[columns[x]] - kGrey);
  }
}

}  // namespace
}  // namespace rigfit::pictures::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rigfit::pictures {
namespace {

HWY_EXPORT(brightness);
HWY_EXPORT(colours);

}  // namespace

void shrink_brightness(const PictureView& picture, int factor, const Plane& to) {
  HWY_DYNAMIC_DISPATCH(brightness)(picture, factor, to);
}

std::vector<float> shrink_colours(const PictureView& picture, int factor) {
  std::vector<float> pixels(std::size_t(picture.luma.width / factor) * (picture.luma.height / factor) + kMostLanes);
  HWY_DYNAMIC_DISPATCH(colours)(picture, factor, pixels.data());
  return pixels;
}

}  // namespace rigfit::pictures
#endif
