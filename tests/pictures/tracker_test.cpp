#include "core/prepare/pictures/tracker.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/base/random.h"
#include "core/base/statistics.h"
#include "core/prepare/pictures/shrinking.h"
#include "core/terms/pictures/appearance.h"
#include "tests/depth/instruction_sets.h"

// The per-pixel work on one float at a time, as a CUDA thread does it.
namespace rigfit::pictures::scalar {
namespace {
using namespace lanes;
#include "core/prepare/pictures/pixel_jobs-inl.h"
// It needs those.
#include "core/prepare/pictures/follow-inl.h"
}  // namespace
}  // namespace rigfit::pictures::scalar

namespace rigfit::test {
namespace {

using namespace pictures;
using Eigen::Vector2f;

// Soft spots on grey. Those left of `still_until` stay, and the others have moved by `shift`.
std::vector<std::uint8_t> spots(int width, int height, const Vector2f& shift, float still_until, float brightness) {
  const float scale = float(width) / 320;
  std::vector<float> sums(std::size_t(width) * height, 110);
  Random random(5);
  for (int spot = 0; spot < 900; ++spot) {
    Vector2f at(random.uniform(-0.3, 1.3) * width, random.uniform(-0.3, 1.3) * height);
    const auto depth = float(random.uniform(-70, 70)), size = scale * float(random.uniform(1.2, 2.5));
    if (at.x() > still_until) at += shift;
    for (int y = std::max(0, int(at.y() - 3 * size)); y < std::min(height, int(at.y() + 3 * size) + 2); ++y) {
      for (int x = std::max(0, int(at.x() - 3 * size)); x < std::min(width, int(at.x() + 3 * size) + 2); ++x) {
        const float across = float(x) - at.x(), down = float(y) - at.y();
        sums[y * width + x] += depth * std::exp(-0.5F * (across * across + down * down) / (size * size));
      }
    }
  }
  std::vector<std::uint8_t> pixels(sums.size());
  std::ranges::transform(sums, pixels.begin(),
                         [&](float sum) { return std::uint8_t(std::clamp(brightness * sum + 0.5F, 0.0F, 255.0F)); });
  return pixels;
}

TEST_CASE("tracks follow what moves to a tenth of a pixel, and leave what stands still") {
  const auto [options, width, speed] =
      GENERATE(std::tuple(kTrackingArm, 320, 9.3F), std::tuple(kTrackingScene, 320, 21.6F),
               std::tuple(kTrackingArm, 640, 13.7F));
  const int height = width * 9 / 16;
  const Vector2f step(speed, -0.31F * speed);
  std::vector<std::vector<std::uint8_t>> frames;
  frames.reserve(5);
  for (int i = 0; i < 5; ++i)
    frames.push_back(spots(width, height, float(i) * step, 0.3F * float(width), 1 - 0.02F * float(i)));
  on_each_instruction_set([&] {
    Tracker tracker(width, height, 1, options);
    for (int i = 0; i < 5; ++i) tracker.add(10 + i, {{frames[i].data(), width, height, width}}, i > 0);
    const std::vector<Bundle> bundles = tracker.finish();
    REQUIRE(!bundles.empty());
    CHECK(bundles[0].frames == std::vector{11, 12, 13, 14});
    std::vector<float> errors;
    for (const Track& track : bundles[0].tracks) {
      CHECK(track[0].x() > 0.27F * float(width));
      errors.push_back((track[2] - track[0] - 2 * step).norm() / 2);
    }
    CAPTURE(width, speed, errors);
    CHECK(errors.size() >= 12);
    CHECK(quantile(errors, 0.8) < 0.1F);
  });
}

TEST_CASE("one lane halves, rates and follows as SIMD vectors do") {
  std::vector<std::vector<float>> memory;
  const auto plane = [&](int width, int height) {
    Plane made{memory.emplace_back((width + 2 * Plane::kMargin) * (height + 2 * Plane::kMargin)).data(), width, height};
    return Plane{made.at(Plane::kMargin, Plane::kMargin), width, height};
  };
  Following job{
      {plane(160, 90), plane(80, 45)}, {plane(160, 90), plane(80, 45)}, 2, 3, {0.3F, 0.6F, 0.9F, 1, 0.9F, 0.6F, 0.3F}};
  for (const auto& [planes, shift] : {std::pair(job.from, 0.0F), std::pair(job.to, 5.3F)}) {
    const std::vector<std::uint8_t> pixels = spots(320, 180, {2 * shift, shift}, 0, 1);
    shrink_brightness({{pixels.data(), 320, 180, 320}}, 2, planes[0]);
    run(Halving{planes[0], planes[1]});
  }
  const Halving halving{job.from[0], plane(80, 45)};
  scalar::halve<float>(halving, 31, 17);
  CHECK(std::abs(*halving.to.at(31, 17) - *job.from[1].at(31, 17)) < 1e-4F);

  const CornerRating rating{
      job.to[0], job.from[0], {plane(160, 90), plane(160, 90), plane(160, 90), plane(160, 90)}, plane(160, 90)};
  run(rating);
  std::vector<Feature> features;
  for (int y = 20; y < 70; y += 7) {
    for (int x = 20; x < 140; x += 9) {
      const float rated = *rating.rating.at(x, y);
      for (int row = y - 2; row <= y + 2; ++row) scalar::sum_corner_row<float>(rating, x, row);
      scalar::rate_corner<float>(rating, x, y);
      CHECK(std::abs(*rating.rating.at(x, y) - rated) < 1e-3F * (1 + rated));
      features.push_back({float(x), float(y)});
    }
  }
  std::vector<Feature> singly = features;
  job.features = features.data();
  run(job, int(features.size()));
  job.features = singly.data();
  for (int i = 0; i < std::ssize(singly); ++i) {
    scalar::follow<float>(job, i);
    REQUIRE(singly[i].lost == features[i].lost);
    if (!singly[i].lost) CHECK(std::hypot(singly[i].x - features[i].x, singly[i].y - features[i].y) < 0.03F);
  }
  CHECK(std::ranges::count(singly, false, &Feature::lost) > 40);
}

TEST_CASE("no track crosses a gap in a video") {
  Tracker tracker(320, 180, 1, kTrackingArm);
  for (int i = 0; i < 9; ++i) {
    const std::vector<std::uint8_t> pixels = spots(320, 180, {3.0F * float(i), 0}, 0, 1);
    tracker.add(i, {{pixels.data(), 320, 180, 320}}, i != 0 && i != 4);
  }
  const std::vector<Bundle> bundles = tracker.finish();
  REQUIRE(bundles.size() == 2);
  CHECK(bundles[0].frames == std::vector{1, 2, 3});
  CHECK(bundles[1].frames == std::vector{5, 6, 7, 8});
}

TEST_CASE("a background is each pixel's median over the stills in which it is free") {
  const int count = GENERATE(1, 2, 5, 8, 33);
  constexpr int kPixels = 200;
  Random random(count);
  std::vector<Still> stills;
  std::vector<std::vector<std::uint8_t>> covered(count, std::vector<std::uint8_t>(kPixels + kMostLanes));
  std::vector<std::vector<float>> free(kPixels);
  for (int i = 0; i < count; ++i) {
    std::vector<float> pixels(kPixels + kMostLanes);
    for (int pixel = 0; pixel < kPixels; ++pixel) {
      pixels[pixel] = float(random.index(1 << 24));
      covered[i][pixel] = std::uint8_t(random.uniform() * kPixels < pixel);
      if (covered[i][pixel] == 0) free[pixel].push_back(pixels[pixel]);
    }
    stills.emplace_back(i, 0, pixels);
  }
  std::vector<const Still*> pointers(count);
  std::ranges::transform(stills, pointers.begin(), [](const Still& still) { return &still; });
  on_each_instruction_set([&] {
    const std::vector<float> background = background_of(pointers, covered);
    for (int pixel = 0; pixel < kPixels; ++pixel) {
      std::ranges::sort(free[pixel]);
      REQUIRE(background[pixel] == (free[pixel].size() < 2 ? kNoPixel : free[pixel][(free[pixel].size() - 1) / 2]));
    }
  });
}

}  // namespace
}  // namespace rigfit::test
