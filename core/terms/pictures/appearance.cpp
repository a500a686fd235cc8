#include "core/terms/pictures/appearance.h"

#include "core/base/statistics.h"

namespace rigfit::pictures {
namespace {

using namespace lanes;

#include "core/terms/pictures/colour-inl.h"

using Counts = Eigen::Array<float, kColourBins, 1>;

// Shading moves a colour to the neighbouring bins of luma.
Counts smoothed(const Counts& counts) {
  const auto bins = counts.reshaped(kLumaBins, kColourBins / kLumaBins);
  Eigen::Array<float, kLumaBins, kColourBins / kLumaBins> result = 0.6F * bins;
  result.topRows(kLumaBins - 1) += 0.2F * bins.bottomRows(kLumaBins - 1);
  result.bottomRows(kLumaBins - 1) += 0.2F * bins.topRows(kLumaBins - 1);
  return result.reshaped();
}

}  // namespace

std::vector<float> background_of(std::span<const Still* const> stills,
                                 std::span<const std::vector<std::uint8_t>> covered) {
  std::vector<float> background(stills[0]->pixels.size());
  MedianTaking job{
      .count = int(stills.size()), .pixels = int(background.size()) - kMostLanes, .median = background.data()};
  for (int i = 0; i < job.count; ++i) {
    job.pictures[i] = stills[i]->pixels.data();
    job.covered[i] = covered[i].data();
  }
  run(job);
  return background;
}

float exposure_gain(const Still& still, std::span<const float> background, std::span<const std::uint8_t> covered) {
  constexpr std::size_t kSamples = 211;
  std::vector<float> ratios;
  for (std::size_t pixel = 0; pixel + kMostLanes < background.size(); pixel += background.size() / kSamples + 1) {
    if (covered[pixel] || background[pixel] < 0) continue;
    ratios.push_back(lightness_of(colour_of(still.pixels[pixel])) / lightness_of(colour_of(background[pixel])));
  }
  return ratios.empty() ? 1 : median(std::move(ratios));
}

std::vector<Eigen::Vector2i> changed_pixels(const Still& still, std::span<const float> background, int width,
                                            int stride) {
  constexpr float kChanged = 1.5F;  // steps of lightness, which a soft shadow does not reach
  const float gain = exposure_gain(still, background, std::vector<std::uint8_t>(background.size()));
  const auto has_changed = [&](int pixel) {
    return background[pixel] >= 0 &&
           colour_gap(colour_of(still.pixels[pixel]), colour_of(background[pixel]), gain) > kChanged * kChanged;
  };
  std::vector<Eigen::Vector2i> changed;
  for (int y = 0; y + 2 < int(background.size() - kMostLanes) / width; y += stride) {
    for (int x = 0; x + 2 < width; x += stride) {
      // A sharp edge flickers, but only for a pixel's width.
      const int pixel = y * width + x;
      if (has_changed(pixel) && has_changed(pixel + 2) && has_changed(pixel + 2 * width)) changed.emplace_back(x, y);
    }
  }
  return changed;
}

void ColourCounts::add(const Still& still, const Silhouette& silhouette, const Canvas& canvas, const Surfel& point,
                       float reach) {
  const Eigen::Vector2f at(canvas.lens.fx * point.point.x() / point.point.z() + canvas.lens.cx + 0.5,
                           canvas.lens.fy * point.point.y() / point.point.z() + canvas.lens.cy + 0.5);
  const Eigen::Vector2f outwards = point.normal.head<2>().normalized();
  for (const float offset : {-3 - reach, -1.3F - reach / 3, 1.8F + reach / 3, 3.5F + reach}) {
    const Eigen::Vector2f spot = at + offset * outwards;
    if (!(spot.minCoeff() >= 0 && spot.x() < float(canvas.width) && spot.y() < float(canvas.height))) continue;
    const int pixel = int(spot.y()) * canvas.width + int(spot.x());
    if ((silhouette.covered[pixel] != 0) == (offset < 0))
      ++counts_[int(offset > 0)][int(bin_of(colour_of(still.pixels[pixel])))];
  }
}

ColourCounts& ColourCounts::operator+=(const ColourCounts& other) {
  for (int side = 0; side < 2; ++side) counts_[side] += other.counts_[side];
  return *this;
}

std::vector<float> ColourCounts::shares(const ColourCounts& usual) const {
  constexpr float kBorrowed = 40;  // samples
  constexpr float kUnseen = 0.004F;
  std::vector<float> result(kColourBins);
  for (int side = 0; side < 2; ++side) {
    const Counts counts = counts_[side] + usual.counts_[side] * (kBorrowed / (usual.counts_[side].sum() + 1));
    const Counts shares = smoothed(counts) / (counts.sum() + 1) + kUnseen;
    Counts::Map(result.data()) = kShareSteps * Counts::Map(result.data()) + (kShareSteps * shares).round();
  }
  return result;
}

}  // namespace rigfit::pictures
