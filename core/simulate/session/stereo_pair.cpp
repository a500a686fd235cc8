#include "core/simulate/session/stereo_pair.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/simulate/session/stereo_noise.h"

namespace rigfit {
namespace {

constexpr float kGrain = 2.5F;        // grey levels, at most
constexpr double kRightGain = -0.06;  // beside the left eye's
constexpr double kRowError = 0.25;    // pixels of a picture 1280 wide

// Between -1 and 1, and unrelated from one place to the next.
float speckle(std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  std::uint32_t mixed = x * 0x9e3779b1U ^ y * 0x85ebca77U ^ z * 0xc2b2ae3dU;
  mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6dU;
  mixed = (mixed ^ mixed >> 13) * 0x297a2d39U;
  return float(mixed >> 8) * 0x1p-23F - 1;
}

float brightness(const RayCaster::Hit& hit, const Eigen::Vector3f& point) {
  // Askew, so that no flat surface runs along the speckles' own faces.
  static const Eigen::Matrix3f askew = pose_from_xyz_rpy({0, 0, 0}, {0.5, 0.6, 0.7}).linear().cast<float>();
  float texture = 0;
  for (const float size : {0.005F, 0.015F, 0.045F}) {
    const Eigen::Vector3i block = (askew * point / size).array().floor().cast<int>();
    texture += speckle(block.x(), block.y(), block.z());
  }
  const float light = 0.7F + 0.3F * std::abs(hit.normal.normalized().dot(Eigen::Vector3f(0.36F, 0.48F, 0.8F)));
  return light * (hit.mesh == 0 ? 120 + 16 * texture : 205 + 8 * texture);
}

std::vector<float> render_eye(const RayCaster& world, const StereoShot& shot, int eye) {
  const Eigen::Isometry3f pose = (shot.world_from_left * Eigen::Translation3d(eye * shot.baseline, 0, 0)).cast<float>();
  const double cy = shot.lens.cy + eye * shot.noise * kRowError * shot.width / 1280;
  std::vector<float> picture(std::size_t(shot.width) * shot.height);
  parallel_for(shot.height, [&](std::size_t y) {
    for (int x = 0; x < shot.width; ++x) {
      const Vector3 ray((x - shot.lens.cx) / shot.lens.fx, (double(y) - cy) / shot.lens.fy, 1);
      const Eigen::Vector3f direction = pose.linear() * ray.cast<float>();
      const auto hit = world.cast(pose.translation(), direction);
      picture[y * shot.width + x] = hit ? brightness(*hit, pose.translation() + hit->distance * direction) : 90;
    }
  });
  smear(picture, shot.width);
  return picture;
}

}  // namespace

GreyImage photograph_pair(const RayCaster& world, const StereoShot& shot) {
  GreyImage pair{2 * shot.width, shot.height, std::vector<std::uint8_t>(std::size_t{2} * shot.width * shot.height)};
  for (int eye = 0; eye < 2; ++eye) {
    const std::vector<float> picture = render_eye(world, shot, eye);
    const double gain = 1 + eye * shot.noise * kRightGain;
    for (int y = 0; y < shot.height; ++y) {
      for (int x = 0, column = eye * shot.width; x < shot.width; ++x, ++column) {
        const double grey = gain * picture[y * shot.width + x] + shot.noise * kGrain * speckle(column, y, shot.seed);
        pair.values[y * pair.width + column] = std::uint8_t(std::clamp(grey + 0.5, 0.0, 255.0));
      }
    }
  }
  return pair;
}

}  // namespace rigfit
