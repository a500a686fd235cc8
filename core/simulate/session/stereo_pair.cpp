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
  const Eigen::Array3f turned = askew * point;
  float texture = 0;
  for (const float size : {0.005F, 0.015F, 0.045F}) {
    const Eigen::Array3i block = (turned / size).floor().cast<int>();
    texture += speckle(block.x(), block.y(), block.z());
  }
  const float light = 0.7F + 0.3F * std::abs(hit.normal.normalized().dot(Eigen::Vector3f(0.36F, 0.48F, 0.8F)));
  return light * (hit.mesh == 0 ? 120 + 16 * texture : 205 + 8 * texture);
}

std::vector<float> render_eye(const RayCaster& world, const StereoShot& shot, int eye) {
  const Eigen::Isometry3f pose = (shot.world_from_left * Eigen::Translation3d(eye * shot.baseline, 0, 0)).cast<float>();
  Pinhole lens = shot.lens;
  lens.cy += eye * shot.noise * kRowError * shot.width / 1280;
  std::vector<float> picture(std::size_t(shot.width) * shot.height);
  parallel_for(shot.height, [&](std::size_t y) {
    const std::vector<Eigen::Vector3f> rays = rays_of_row(lens, pose, shot.width, int(y));
    for (std::size_t x = 0; const auto& hit : world.cast(pose.translation(), rays)) {
      picture[y * shot.width + x] = hit ? brightness(*hit, pose.translation() + hit->distance * rays[x]) : 90;
      ++x;
    }
  });
  smear(picture, shot.width);
  return picture;
}

}  // namespace

std::vector<Eigen::Vector3f> rays_of_row(const Pinhole& lens, const Eigen::Isometry3f& world_from_camera, int width,
                                         int y) {
  const Eigen::Vector3f first =
      world_from_camera.linear() * Vector3(-lens.cx / lens.fx, (y - lens.cy) / lens.fy, 1).cast<float>();
  const Eigen::Vector3f step = world_from_camera.linear().col(0) / float(lens.fx);
  std::vector<Eigen::Vector3f> rays(width);
  for (int x = 0; x < width; ++x) rays[x] = first + float(x) * step;
  return rays;
}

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
