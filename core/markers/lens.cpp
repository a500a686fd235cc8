#include "core/markers/lens.h"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <opencv2/calib3d.hpp>

namespace rigfit::markers {
namespace {

constexpr int kMaxNewtonSteps = 20;
constexpr double kSettledPx = 1e-6;
constexpr double kNudge = 1e-7;

// Real principal points lie up to about 12% from the middle.
constexpr double kCentreTolerance = 1.16;
constexpr double kShapeTolerance = 1.25;
constexpr std::array kUsualLongSides{320,  424,  480,  640,  800,  848,  960,  1024, 1280, 1440, 1600,
                                     1920, 2048, 2304, 2560, 2592, 3264, 3840, 4032, 4096, 4608};

double factor_between(double a, double b) { return std::max(a / b, b / a); }

// The usual resolution, or the simple multiple of the photo's, that is nearest to what the centre suggests.
double guessed_scale(const Vector2& size, const Vector2& suggested) {
  const double rough = size.norm() / suggested.norm();
  if (factor_between(rough, 1) < kCentreTolerance) return 1;
  std::vector<double> scales{1 / 4.0, 1 / 3.0, 1 / 2.0, 2 / 3.0, 1.5, 2, 3, 4};
  for (const int side : kUsualLongSides) scales.push_back(size.maxCoeff() / side);
  return *std::ranges::min_element(scales, {}, [&](double scale) { return factor_between(scale, rough); });
}

}  // namespace

Eigen::Matrix3d Lens::matrix() const {
  return Eigen::Matrix3d{{focal.x(), skew, centre.x()}, {0, focal.y(), centre.y()}, {0, 0, 1}};
}

// OpenCV only distorts, since it would pass over the skew in a camera matrix.
std::vector<Vector2> Lens::project(std::span<const Vector2> rays) const {
  if (rays.empty()) return {};
  std::vector<cv::Point3d> points;
  points.reserve(rays.size());
  for (const Vector2& ray : rays) points.emplace_back(ray.x(), ray.y(), 1);
  std::vector<cv::Point2d> distorted;
  if (fisheye) {
    cv::fisheye::projectPoints(points, distorted, cv::Vec3d(), cv::Vec3d(), cv::Matx33d::eye(), distortion);
  } else {
    cv::projectPoints(points, cv::Vec3d(), cv::Vec3d(), cv::Matx33d::eye(), distortion, distorted);
  }
  std::vector<Vector2> pixels(rays.size());
  std::ranges::transform(distorted, pixels.begin(), [&](const cv::Point2d& ray) {
    return Vector2(focal.x() * ray.x + skew * ray.y + centre.x(), focal.y() * ray.y + centre.y());
  });
  return pixels;
}

// Newton's method: cv::undistortPoints iterates a fixed point, which fails silently under strong distortion.
std::vector<std::optional<Lens::Ray>> Lens::unproject(std::span<const Vector2> pixels) const {
  std::vector<std::optional<Ray>> rays(pixels.size());
  std::vector<Vector2> probes(3 * pixels.size());
  const auto probe_around = [&](std::size_t i, const Vector2& ray) {
    probes[3 * i] = ray;
    probes[3 * i + 1] = ray + kNudge * Vector2::UnitX();
    probes[3 * i + 2] = ray + kNudge * Vector2::UnitY();
  };
  for (std::size_t i = 0; i < pixels.size(); ++i) probe_around(i, (pixels[i] - centre).cwiseQuotient(focal));
  for (int step = 0; step < kMaxNewtonSteps && std::ranges::count(rays, false, &std::optional<Ray>::has_value) > 0;
       ++step) {
    const std::vector<Vector2> hits = project(probes);
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      Ray ray{probes[3 * i]};
      ray.pixels_per_unit << (hits[3 * i + 1] - hits[3 * i]) / kNudge, (hits[3 * i + 2] - hits[3 * i]) / kNudge;
      const Vector2 miss = pixels[i] - hits[3 * i];
      if (!(ray.pixels_per_unit.determinant() > 0 && ray.pixels_per_unit.trace() > 0)) continue;
      if (miss.norm() < kSettledPx) rays[i] = ray;
      probe_around(i, ray.direction + ray.pixels_per_unit.inverse() * miss);
    }
  }
  return rays;
}

std::optional<Lens> Lens::fitted_to(int width, int height) const {
  const Vector2 size(width, height);
  const Vector2 ratio = size.cwiseQuotient(likely_size());
  if (!(factor_between(ratio.x(), ratio.y()) < (calibrated_size ? 1.01 : kShapeTolerance))) return std::nullopt;
  const Vector2 scale = calibrated_size ? ratio : Vector2::Constant(guessed_scale(size, likely_size()));
  Lens lens = *this;
  lens.focal = focal.cwiseProduct(scale);
  lens.skew = skew * scale.x();
  lens.centre = (centre.array() + 0.5) * scale.array() - 0.5;
  lens.calibrated_size = size;
  return lens;
}

}  // namespace rigfit::markers
