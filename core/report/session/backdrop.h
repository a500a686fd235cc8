#pragma once

#include "core/report/session/comparison.h"

// What the robot's outline is drawn over. The more `views` a page has, the smaller each is.
namespace rigfit::report {

// Lit like a relief, so that edges show; warm is near and cool is far.
ShownView::Backdrop backdrop_of(const DepthImage& image, int views);

// `picture` covers the same view as `image`.
ShownView::Backdrop backdrop_of(const GreyImage& picture, const DepthImage& image, int views);

}  // namespace rigfit::report
