#include "core/geometry/lens.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <cmath>

#include "rigfit/error.h"

namespace rigfit {
namespace {

constexpr int kMaxNewtonSteps = 20;
constexpr double kSettledPx = 1e-8;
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

using Terms = std::array<double, 14>;

Vector2 through_fisheye(const Vector2& ray, const Terms& k) {
  const double radius = ray.norm();
  if (radius == 0) return ray;
  const double angle = std::atan(radius), a2 = angle * angle;
  return angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3])))) / radius * ray;
}

// Onto a sensor that is tilted about x and then y.
Vector2 on_tilted_sensor(const Vector2& ray, double about_x, double about_y) {
  const Eigen::Matrix3d turn(Eigen::AngleAxisd(-about_y, Eigen::Vector3d::UnitY()) *
                             Eigen::AngleAxisd(-about_x, Eigen::Vector3d::UnitX()));
  return turn(2, 2) * (turn * ray.homogeneous()).hnormalized() - turn.col(2).head<2>();
}

Vector2 through_ordinary(const Vector2& ray, const Terms& terms) {
  const auto [k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tilt_x, tilt_y] = terms;
  const double x = ray.x(), y = ray.y(), r2 = ray.squaredNorm();
  const double radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
  const Vector2 bent(x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) + r2 * (s1 + r2 * s2),
                     y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y + r2 * (s3 + r2 * s4));
  return tilt_x == 0 && tilt_y == 0 ? bent : on_tilted_sensor(bent, tilt_x, tilt_y);
}

}  // namespace

Eigen::Matrix3d Lens::matrix() const {
  return Eigen::Matrix3d{{pinhole.fx, skew, pinhole.cx}, {0, pinhole.fy, pinhole.cy}, {0, 0, 1}};
}

void Lens::zoom(double x, double y, const Vector2& shift) {
  pinhole = {pinhole.fx * x, pinhole.fy * y, pinhole.cx + shift.x(), pinhole.cy + shift.y()};
  skew *= x;
}

Vector2 Lens::project(const Vector2& ray) const {
  Terms terms{};
  std::copy_n(distortion.begin(), std::min(distortion.size(), terms.size()), terms.begin());
  const Vector2 bent = fisheye ? through_fisheye(ray, terms) : through_ordinary(ray, terms);
  return {pinhole.fx * bent.x() + skew * bent.y() + pinhole.cx, pinhole.fy * bent.y() + pinhole.cy};
}

// Newton's method: the usual iteration of a fixed point fails silently under strong distortion.
std::optional<Lens::Ray> Lens::unproject(const Vector2& pixel) const {
  Ray ray{(pixel - centre()).cwiseQuotient(focal())};
  for (int step = 0; step < kMaxNewtonSteps; ++step) {
    const Vector2 hit = project(ray.direction);
    for (const int axis : {0, 1})
      ray.pixels_per_unit.col(axis) = (project(ray.direction + kNudge * Vector2::Unit(axis)) - hit) / kNudge;
    if (!(ray.pixels_per_unit.determinant() > 0 && ray.pixels_per_unit.trace() > 0)) break;
    if ((pixel - hit).norm() < kSettledPx) return ray;
    ray.direction += ray.pixels_per_unit.inverse() * (pixel - hit);
  }
  return std::nullopt;
}

std::optional<Lens> Lens::fitted_to(int width, int height) const {
  const Vector2 size(width, height);
  const Vector2 ratio = size.cwiseQuotient(likely_size());
  if (!(factor_between(ratio.x(), ratio.y()) < (calibrated_size ? 1.01 : kShapeTolerance))) return std::nullopt;
  const Vector2 scale = calibrated_size ? ratio : Vector2::Constant(guessed_scale(size, likely_size()));
  Lens lens = *this;
  lens.pinhole = pinhole.scaled(scale.x(), scale.y());
  lens.skew = skew * scale.x();
  lens.calibrated_size = size;
  return lens;
}

Lens lens_from(const std::vector<double>& k, const std::vector<double>& distortion, bool fisheye,
               const std::filesystem::path& source) {
  const auto is_finite = [](double number) { return std::isfinite(number); };
  if (k.size() != 9 || !std::ranges::all_of(k, is_finite) || std::min({k[0], k[4], k[2], k[5]}) < 1 || k[3] != 0 ||
      k[6] != 0 || k[7] != 0 || k[8] != 1) {
    throw InputError(source, "has a camera matrix of another form",
                     "Give [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], in pixels");
  }
  const std::vector<std::size_t> counts =
      fisheye ? std::vector<std::size_t>{4} : std::vector<std::size_t>{4, 5, 8, 12, 14};
  if (!distortion.empty() && std::ranges::count(counts, distortion.size()) == 0) {
    throw InputError(source, fmt::format("has {} distortion coefficients", distortion.size()),
                     fmt::format("Give {}, in OpenCV's order", fmt::join(counts, " or ")));
  }
  if (!std::ranges::all_of(distortion, is_finite))
    throw InputError(source, "has a distortion coefficient that is not finite", "Calibrate the camera again");
  return {.pinhole = {k[0], k[4], k[2], k[5]},
          .distortion = distortion.empty() ? std::vector<double>(fisheye ? 4 : 5) : distortion,
          .fisheye = fisheye,
          .skew = k[1]};
}

}  // namespace rigfit
