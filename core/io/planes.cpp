#include "core/io/planes.h"

namespace rigfit {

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
