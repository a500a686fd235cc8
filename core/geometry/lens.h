#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <optional>
#include <vector>

#include "core/geometry/pinhole.h"

namespace rigfit {

using Vector2 = Eigen::Vector2d;

// OpenCV's pinhole or fisheye model. A ray is given by its x and y at z = 1.
struct Lens {
  Pinhole pinhole{1, 1};
  std::vector<double> distortion;  // in OpenCV's order; terms past its end are zero
  bool fisheye = false;
  std::optional<Vector2> calibrated_size;
  double skew = 0;  // in pixels, like the focal lengths

  Vector2 focal() const { return {pinhole.fx, pinhole.fy}; }
  Vector2 centre() const { return {pinhole.cx, pinhole.cy}; }
  Eigen::Matrix3d matrix() const;

  // Magnifies the picture about the principal point, and then shifts it.
  void zoom(double x, double y, const Vector2& shift = Vector2::Zero());

  Vector2 project(const Vector2& ray) const;

  struct Ray {
    Vector2 direction;
    Eigen::Matrix2d pixels_per_unit;  // the projection's derivative there
  };
  // Nothing for a pixel that the model cannot reach: its polynomial may fold over outside the calibrated field.
  std::optional<Ray> unproject(const Vector2& pixel) const;

  // The size of the photos that it was calibrated on, or else twice its centre.
  Vector2 likely_size() const { return calibrated_size.value_or(2 * centre() + Vector2::Ones()); }

  // This lens for a photo of the given size, which may be another resolution; nothing if the shape differs.
  std::optional<Lens> fitted_to(int width, int height) const;
};

// Refuses, in the name of `source`, what OpenCV's models cannot take. `k` is the camera matrix, row after row.
Lens lens_from(const std::vector<double>& k, const std::vector<double>& distortion, bool fisheye,
               const std::filesystem::path& source);

}  // namespace rigfit
