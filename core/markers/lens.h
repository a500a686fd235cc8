#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/markers/detection.h"

namespace rigfit::markers {

// OpenCV's pinhole or fisheye model. A ray is given by its x and y at z = 1.
struct Lens {
  Vector2 focal = Vector2::Ones();
  Vector2 centre = Vector2::Zero();
  std::vector<double> distortion;
  bool fisheye = false;
  std::optional<Vector2> calibrated_size;
  double skew = 0;  // in pixels, like the focal lengths

  Eigen::Matrix3d matrix() const;

  std::vector<Vector2> project(std::span<const Vector2> rays) const;

  struct Ray {
    Vector2 direction;
    Eigen::Matrix2d pixels_per_unit;  // the projection's derivative there
  };
  // Nothing for a pixel that the model cannot reach: its polynomial may fold over outside the calibrated field.
  std::vector<std::optional<Ray>> unproject(std::span<const Vector2> pixels) const;

  // The size of the photos that it was calibrated on, or else twice its centre.
  Vector2 likely_size() const { return calibrated_size.value_or(2 * centre + Vector2::Ones()); }

  // This lens for a photo of the given size, which may be another resolution; nothing if the shape differs.
  std::optional<Lens> fitted_to(int width, int height) const;
};

}  // namespace rigfit::markers
