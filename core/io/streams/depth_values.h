#pragma once

#include <filesystem>
#include <span>

#include "core/depth/session.h"

namespace rigfit {

// Throws InputError unless a depth image may have this size.
void expect_depth_size(std::size_t width, std::size_t height, const std::filesystem::path& file);

// The size of one image in an array of this shape, and how many there are. Axes of length 1 are passed over.
struct StackShape {
  std::size_t frames = 1;
  int height = 0;
  int width = 0;

  std::size_t pixels() const { return std::size_t(height) * width; }
};
StackShape stack_shape(std::vector<std::size_t> shape, const std::filesystem::path& file);

// Turns depth of any number type into 16-bit steps. `unit` is the metres in a step of integer depth. Floats are metres,
// unless they are so large that they must be steps too. Depth that was whole steps gets the very same steps back, and
// other depth gets steps as fine as 0.1 mm. NaN, infinite and negative values become 0.
void set_depth_values(DepthImage& image, std::span<const float> values, bool were_integers, double unit);

}  // namespace rigfit
