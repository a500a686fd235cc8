#include "core/io/planes.h"

#include <algorithm>

namespace rigfit {

// JPEG's own conversion, in 16-bit fixed point.
void PlanarPicture::set_row(std::size_t y, const std::uint8_t* pixel, int channels) {
  constexpr int kHalf = 1 << 15, kNoColour = (128 << 16) + kHalf - 1;
  const std::size_t start = y * luma.width;
  if (channels == 1) {
    std::copy_n(pixel, luma.width, &luma.values[start]);
    return;
  }
  if (blue.values.empty()) blue = red = blank_plane(luma.width, luma.height);
  for (std::size_t at = start; at < start + luma.width; ++at, pixel += channels) {
    const int r = pixel[0], g = pixel[1], b = pixel[2];
    luma.values[at] = (19595 * r + 38470 * g + 7471 * b + kHalf) >> 16;
    blue.values[at] = (32768 * b - 11059 * r - 21709 * g + kNoColour) >> 16;
    red.values[at] = (32768 * r - 27439 * g - 5329 * b + kNoColour) >> 16;
  }
}

GreyImage blank_plane(int width, int height) {
  return {width, height, std::vector<std::uint8_t>(std::size_t(width) * height)};
}

GreyImage joined(std::initializer_list<PlaneView> planes) {
  GreyImage image{.height = planes.begin()->height};
  for (const PlaneView& plane : planes) image.width += plane.width;
  image.values.reserve(std::size_t(image.width) * image.height);
  for (std::ptrdiff_t y = 0; y < image.height; ++y) {
    for (const PlaneView& plane : planes) {
      const std::uint8_t* row = plane.values + y * plane.stride;
      image.values.insert(image.values.end(), row, row + plane.width);
    }
  }
  return image;
}

Shot as_pair(const PictureView& side_by_side) {
  PictureView left = side_by_side, right = side_by_side;
  for (const auto plane : {&PictureView::luma, &PictureView::blue, &PictureView::red}) {
    const int whole = (side_by_side.*plane).width;
    (left.*plane).width = (right.*plane).width = (whole + 1) / 2;
    (right.*plane).values += whole / 2;
  }
  return {left, right};
}

}  // namespace rigfit
