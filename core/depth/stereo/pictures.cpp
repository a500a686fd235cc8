#include "core/depth/stereo/pictures.h"

#include <algorithm>

namespace rigfit::stereo {
namespace {

constexpr int kUsualWidth = 640;  // finer pixels of a compressed video add little but noise

// A box as wide as the factor, smoothed by 1-2-1. Its weights add up to four times the factor.
constexpr int weight_of(int tap, int factor) {
  const auto in_box = [&](int pixel) { return pixel >= 0 && pixel < factor ? 1 : 0; };
  return in_box(tap - 2) + 2 * in_box(tap - 1) + in_box(tap);
}

// `factor` is an int, or a constant for which the loops can be vectorised.
void shrink_eye(const GreyImage& pair, int eye, auto factor, const Shape& shape, const Plane& plane) {
  const int eye_width = pair.width / 2;
  std::vector<std::uint16_t> sums(eye_width + 2);
  for (int y = 0; y < 2 * shape.height; ++y) {
    std::ranges::fill(sums, 0);
    for (int tap = 0; tap < factor + 2; ++tap) {
      const std::size_t row = std::clamp(y * factor + tap - 1, 0, pair.height - 1);
      const std::uint8_t* pixels = &pair.values[row * pair.width + eye * eye_width];
      const auto weight = std::uint16_t(weight_of(tap, factor));
      std::uint16_t* sum = &sums[1];
      for (int x = 0; x < eye_width; ++x) sum[x] += weight * pixels[x];
    }
    sums.front() = sums[1];
    sums.back() = sums[eye_width];
    float* shrunk = plane.row(y);
    for (int x = 0; x < 2 * shape.width; ++x) {
      int sum = 0;
      for (int tap = 0; tap < factor + 2; ++tap) sum += weight_of(tap, factor) * sums[x * factor + tap];
      shrunk[x] = float(sum);
    }
  }
}

}  // namespace

int shrink_factor(int eye_width) { return std::max(1, (eye_width + kUsualWidth / 4) / kUsualWidth); }

Shape shape_of(const GreyImage& side_by_side, double max_disparity) {
  const int factor = shrink_factor(side_by_side.width / 2), cell = 2 * factor;
  const double steps = std::ceil(std::clamp(max_disparity / cell + 2, 1.0, double(kMaxDisparities)) / kDisparityStep);
  return {.width = side_by_side.width / 2 / cell,
          .height = side_by_side.height / cell,
          .disparities = int(steps) * kDisparityStep,
          .grey_per_unit = 1 / float(16 * factor * factor)};
}

std::vector<float> shrink_pictures(const GreyImage& side_by_side, const Shape& shape) {
  std::vector<float> pictures(Planes::picture_floats(shape));
  const int factor = shrink_factor(side_by_side.width / 2);
  float* free = pictures.data();
  for (int eye = 0; eye < 2; ++eye) {
    const Plane plane = Plane::take(free, 2 * shape.width, 2 * shape.height);
    if (factor == 2) {
      shrink_eye(side_by_side, eye, std::integral_constant<int, 2>(), shape, plane);
    } else {
      shrink_eye(side_by_side, eye, factor, shape, plane);
    }
  }
  return pictures;
}

}  // namespace rigfit::stereo
