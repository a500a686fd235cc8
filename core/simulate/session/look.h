#pragma once

#include "core/simulate/session/part.h"

namespace rigfit {

enum class Look {
  speckled,  // grey and matt, with a texture all through that suits a stereo matcher
  glossy     // as real rigs are: a shiny white arm with grey panels, a black tool, and nearly blank furniture
};

// Red, green and blue from 0 to 255. The fourth value only fills a SIMD vector.
using Rgb = Eigen::Array4f;

// The direction of the light that casts shadows.
inline Eigen::Vector3f towards_main_lamp() { return {0.12F, 0.25F, 0.96F}; }

// Between -1 and 1, and unrelated from one place to the next.
inline float speckle(std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  std::uint32_t mixed = x * 0x9e3779b1U ^ y * 0x85ebca77U ^ z * 0xc2b2ae3dU;
  mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6dU;
  mixed = (mixed ^ mixed >> 13) * 0x297a2d39U;
  return float(mixed >> 8) * 0x1p-23F - 1;
}

// Colours one part as an eye sees it. All is in the part's own frame, so that its pattern moves with it.
class Painter {
 public:
  Painter(const Part& part, Look look);

  // `normal` and `sight`, which runs from the eye, have length 1. A pixel is `footprint` metres wide there.
  Rgb colour(const Eigen::Vector3f& point, const Eigen::Vector3f& normal, const Eigen::Vector3f& sight,
             float footprint) const;

  struct Finish {
    Rgb colour;
    float grain = 0;  // a share of the colour
    float shine = 0;  // grey levels
    bool has_panels = false;
  };

 private:
  Finish finish_;
  Eigen::Matrix<float, 4, 3> lamps_;  // a direction in each row
  Eigen::Matrix4f pattern_from_part_;
};

}  // namespace rigfit
