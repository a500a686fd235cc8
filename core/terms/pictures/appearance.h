#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/prepare/pictures/footage.h"
#include "core/prepare/pictures/silhouette.h"
#include "core/terms/pictures/picture_batch.h"

// What the robot and its surroundings look like, learnt from the pictures where the model now puts it.
namespace rigfit::pictures {

// Each pixel's median over the stills in which it is not `covered`; see MedianTaking.
std::vector<float> background_of(std::span<const Still* const> stills,
                                 std::span<const std::vector<std::uint8_t>> covered);

// The factor on the background's lightness that follows the camera's exposure in this still.
float exposure_gain(const Still& still, std::span<const float> background, std::span<const std::uint8_t> covered);

// Those of every `stride`-th pixel, across and down, that are nothing like the background.
std::vector<Eigen::Vector2i> changed_pixels(const Still& still, std::span<const float> background, int width,
                                            int stride);

// Counts of the colours to either side of an outline.
class ColourCounts {
 public:
  // `reach` is how many pixels the outline may be off.
  void add(const Still& still, const Silhouette& silhouette, const Canvas& canvas, const Surfel& point, float reach);
  ColourCounts& operator+=(const ColourCounts& other);

  // As OutlineBatch has them. `usual` speaks where these counts are few.
  std::vector<float> shares(const ColourCounts& usual) const;

 private:
  std::array<Eigen::Array<float, kColourBins, 1>, 2> counts_{Eigen::Array<float, kColourBins, 1>::Zero(),
                                                             Eigen::Array<float, kColourBins, 1>::Zero()};
};

}  // namespace rigfit::pictures
