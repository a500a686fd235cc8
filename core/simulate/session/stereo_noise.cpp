#include "core/simulate/session/stereo_noise.h"

#include <algorithm>
#include <span>

namespace rigfit {
namespace {

constexpr double kReferenceWidth = 1280;
constexpr double kFarthest = 10;  // metres

// Random values on a grid, blended smoothly in between.
class SmoothField {
 public:
  SmoothField(Random& random, int cells_across, const DepthImage& image)
      : scale_(float(cells_across) / float(image.width)), stride_(cells_across + 2) {
    values_.resize(stride_ * (int(scale_ * float(image.height)) + 2));
    for (float& value : values_) value = float(random.normal());
  }

  float operator()(int x, int y) const {
    const float u = scale_ * float(x), v = scale_ * float(y);
    const float* corner = &values_[int(v) * stride_ + int(u)];
    const float across = ease(u - float(int(u)));
    return blend(blend(corner[0], corner[1], across), blend(corner[stride_], corner[stride_ + 1], across),
                 ease(v - float(int(v))));
  }

 private:
  static float ease(float t) { return t * t * (3 - 2 * t); }
  static float blend(float a, float b, float t) { return a + t * (b - a); }

  float scale_;
  int stride_;
  std::vector<float> values_;
};

// Weighs each value 1, 2, 1 with those `step` before and after it. The ends stay.
void smear_line(std::span<float> values, std::size_t step) {
  const std::vector<float> before(values.begin(), values.end());
  for (std::size_t at = step; at + step < values.size(); ++at) {
    values[at] = (before[at - step] + 2 * before[at] + before[at + step]) / 4;
  }
}

}  // namespace

// Once the picture is smooth, a pass over wider gaps does the work of the square of that many.
void smear(std::vector<float>& values, std::size_t width, std::size_t passes) {
  for (std::size_t done = 0, gap = 1; done < passes; done += gap * gap) {
    gap = std::max<std::size_t>(1, std::size_t(std::sqrt(std::min(done, passes - done))));
    for (std::size_t row = 0; row < values.size(); row += width) smear_line(std::span(values).subspan(row, width), gap);
    smear_line(values, gap * width);
  }
}

void add_stereo_noise(const std::vector<float>& true_depth, const StereoFaults& faults, Random& random,
                      DepthImage& image) {
  const double pixel = image.width / kReferenceWidth;
  const double focal_baseline = image.lens.fx * faults.baseline;
  std::vector<float> disparity(true_depth.size());
  std::ranges::transform(true_depth, disparity.begin(),
                         [&](float z) { return z > 0 ? float(focal_baseline * faults.alpha / (z - faults.beta)) : 0; });
  smear(disparity, image.width, std::lround(4 * pixel * pixel));

  Random lasting(faults.warp_seed);
  const SmoothField warp(lasting, 3, image);
  const SmoothField ripples(random, 36, image), grain(random, 140, image);
  const SmoothField patches(random, 20, image), holes(random, 30, image);
  const double patch_factor = random.uniform(0.8, 1.2);
  image.values.resize(disparity.size());
  for (int y = 0, at = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x, ++at) {
      const double error = faults.disparity_bias + faults.noise * (warp(x, y) + ripples(x, y) + 0.5 * grain(x, y));
      const double z = focal_baseline / ((disparity[at] + pixel * error) * (patches(x, y) > 1.8 ? patch_factor : 1));
      const bool valid = z > faults.nearest && z < kFarthest && holes(x, y) < 1.7;
      image.values[at] = valid ? std::uint16_t(std::lround(z / image.metres_per_unit)) : 0;
    }
  }
}

}  // namespace rigfit
