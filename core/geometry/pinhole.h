#pragma once

namespace rigfit {

// A rectified lens, in pixels whose centres lie on whole numbers.
struct Pinhole {
  double fx = 0;
  double fy = 0;
  double cx = 0;
  double cy = 0;

  // The same lens once its picture has been resized by these factors.
  Pinhole scaled(double x, double y) const { return {fx * x, fy * y, (cx + 0.5) * x - 0.5, (cy + 0.5) * y - 0.5}; }
};

}  // namespace rigfit
