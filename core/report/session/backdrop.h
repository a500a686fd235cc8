#pragma once

#include "core/depth/session.h"
#include "core/io/image/bitmap.h"

// What the robot's outline is drawn over.
namespace rigfit::report {

// How many of a picture's pixels lie across each of those that are shown.
int shrink_factor(int width, int height);

struct Relief {
  Bitmap bitmap;
  Pinhole lens;
};

// Lit so that edges show; warm is near and cool is far.
Relief relief_of(const DepthImage& image);

// In colour if it has any.
Bitmap bitmap_of(const PictureView& picture);

}  // namespace rigfit::report
