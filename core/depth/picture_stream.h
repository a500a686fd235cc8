#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "core/geometry/pinhole.h"

namespace rigfit {

struct DepthImage;

// Borrowed rows of 8-bit values.
struct PlaneView {
  const std::uint8_t* values = nullptr;
  int width = 0;
  int height = 0;
  int stride = 0;  // bytes from one row to the next
};

// A borrowed, undistorted YCbCr picture. Its colour planes may be coarser, and are empty where it is grey.
struct PictureView {
  PlaneView luma, blue, red;
  bool full_range = true;  // as in JPEG; videos mostly keep luma within 16 to 235
};

// What a camera took at one frame.
struct Shot {
  PictureView left;
  std::optional<PictureView> right;  // of a rectified pair
};

// How far a lens that nobody measured may be from the real one, as standard deviations.
struct LensDoubt {
  double focal = 0;   // a share of the focal length
  double centre = 0;  // a share of the picture's width, along each axis
};

// One camera's stills or video, which is decoded only on request.
struct PictureStream {
  using Visitor = std::function<void(int frame, const Shot& shot)>;

  std::map<int, double> exposures;  // for each frame with a picture, seconds from the frame's time to its stamp
  int width = 0;                    // of one eye
  int height = 0;
  Pinhole lens;                         // for that size
  std::optional<LensDoubt> lens_doubt;  // none where the lens was given
  std::optional<double> baseline;       // of a pair: the right eye stands this far along the left one's x
  double usual_delay = 0;               // from stamp to exposure on such cameras; only a start
  std::string label;                    // what to call the stream in messages

  // Shows `visit` these rising frames in order, less the damaged ones, in one pass and holding one at a time. A shot
  // is valid only during its visit. Throws InputError.
  std::function<void(std::span<const int> frames, const Visitor& visit)> read;
  // Only where the camera's depth is computed from these pairs: that depth, with no second decoding.
  std::function<DepthImage(const Shot& shot)> depth_of;
};

}  // namespace rigfit
