#include "core/api/images.h"

#include <fmt/format.h>

#include "core/io/streams/depth_values.h"
#include "rigfit/error.h"

namespace rigfit {
namespace {

// Empty if the image has another type.
template <class Value>
std::span<const Value> values_of(const Image& image) {
  const auto* pixels = std::get_if<Image::Pixels<Value>>(&image.pixels);
  if (!pixels || !*pixels) return {};
  return {pixels->get(), std::size_t(image.width) * image.height * image.channels};
}

}  // namespace

void expect_picture(const Image& image, const std::string& label, int min_side, int max_side) {
  if (std::min(image.width, image.height) < min_side || std::max(image.width, image.height) > max_side) {
    throw InputError(label, fmt::format("is {}x{} pixels", image.width, image.height),
                     fmt::format("Give it as (height, width, channels), with sides from {} to {}", min_side, max_side),
                     ErrorCode::over_limit);
  }
  if (values_of<std::uint8_t>(image).empty() || (image.channels != 1 && image.channels != 3 && image.channels != 4)) {
    throw InputError(label, "is not an 8-bit picture with 1, 3 or 4 channels",
                     "Give uint8 grey or RGB, as (height, width, channels)", ErrorCode::unsupported);
  }
}

PlanarPicture planes_of(const Image& image) {
  const std::span values = values_of<std::uint8_t>(image);
  PlanarPicture picture{blank_plane(image.width, image.height)};
  for (std::size_t y = 0; y < std::size_t(image.height); ++y) {
    picture.set_row(y, &values[y * image.width * image.channels], image.channels);
  }
  return picture;
}

DepthImage depth_of(const Image& image, const std::string& label, double unit) {
  expect_depth_size(image.width, image.height, label);
  const std::span steps = values_of<std::uint16_t>(image);
  const std::span floats = values_of<float>(image);
  const std::span doubles = values_of<double>(image);
  if (image.channels != 1 || (steps.empty() && floats.empty() && doubles.empty())) {
    throw InputError(label, "cannot hold depth", "Give uint16 steps or floating-point metres, as (height, width)",
                     ErrorCode::unsupported);
  }
  DepthImage depth{image.width, image.height, {steps.begin(), steps.end()}, unit};
  if (!floats.empty()) set_depth_values(depth, floats, /*were_integers=*/false, unit);
  if (!doubles.empty())
    set_depth_values(depth, std::vector<float>(doubles.begin(), doubles.end()), /*were_integers=*/false, unit);
  return depth;
}

}  // namespace rigfit
