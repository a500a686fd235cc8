#pragma once

#include <initializer_list>

#include "core/depth/grey_image.h"
#include "core/depth/picture_stream.h"

namespace rigfit {

constexpr int kMinStillSide = 32;
constexpr int kMaxStillSide = 8192;

inline PlaneView view_of(const GreyImage& plane) {
  return {plane.values.data(), plane.width, plane.height, plane.width};
}

// A picture that owns its planes. The colours' are empty where it is grey.
struct PlanarPicture {
  GreyImage luma, blue, red;
  bool full_range = true;

  PictureView view() const { return {view_of(luma), view_of(blue), view_of(red), full_range}; }

  // From grey values, or from pixels that start with red, green and blue.
  void set_row(std::size_t y, const std::uint8_t* pixel, int channels);
};

GreyImage blank_plane(int width, int height);

// A copy of planes of one height, side by side.
GreyImage joined(std::initializer_list<PlaneView> planes);

// The left half as the left eye, and the right as the right.
Shot as_pair(const PictureView& side_by_side);

}  // namespace rigfit
