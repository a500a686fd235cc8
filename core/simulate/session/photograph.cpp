#include "core/simulate/session/photograph.h"

#include <algorithm>

#include "core/simulate/session/stereo_noise.h"

namespace rigfit {
namespace {

using Eigen::Array4f;
using Eigen::Vector3f;

constexpr float kSky = 90;
constexpr float kSmoothCosine = 0.85F;  // a vertex whose normal is further from its triangle's lies on a sharp edge
constexpr int kNativeWidth = 640;       // smaller videos were shrunk, which left none of the lens's blur

// Gives the pixels of a raster their colours, once for each triangle in a pixel.
class Shader {
 public:
  Shader(const Parts& parts, const Raster& raster, const Eye& eye, Look look)
      : parts_(parts), raster_(raster), eye_(eye) {
    for (const Part& part : parts) {
      painters_.emplace_back(part, look);
      part_from_eye_.push_back((part.base_from_part.inverse() * eye.base_from_eye).cast<float>());
    }
  }

  Rgb colour(int x, int y, const Rgb& behind) {
    const std::size_t pixel = std::size_t(y) * eye_.width + x;
    const std::array<Facet, 4>& facets = raster_.facets[pixel];
    if (std::ranges::count(facets, facets[0]) == 4) {
      return facets[0].mesh == 0 ? behind : shade(facets[0], float(x), float(y), raster_.nearness[pixel].mean());
    }
    Rgb sum = Rgb::Zero();
    for (const Facet& facet : facets) {
      if (&facet != &*std::ranges::find(facets, facet)) continue;
      const Array4f own(facets[0] == facet, facets[1] == facet, facets[2] == facet, facets[3] == facet);
      const auto mean = [&](const Array4f& values) { return (own * values).sum() / own.sum(); };
      sum += own.mean() * (facet.mesh == 0 ? behind
                                           : shade(facet, float(x) + mean(samples_across()),
                                                   float(y) + mean(samples_down()), mean(raster_.nearness[pixel])));
    }
    return sum;
  }

 private:
  Rgb shade(Facet facet, float x, float y, float nearness) {
    if (facet != last_) enter(facet);
    const Eigen::Isometry3f& part_from_eye = part_from_eye_[facet.mesh - 1];
    const Vector3f reach = part_from_eye.linear() * eye_.ray(x, y) / nearness;
    const Vector3f point = part_from_eye.translation() + reach;
    const Vector3f normal = (first_normal_ + normal_slope_ * (point - first_corner_)).normalized();
    const Vector3f sight = reach.normalized();
    const float slant = std::sqrt(std::max(-sight.dot(normal), 0.05F));
    return painters_[facet.mesh - 1].colour(point, normal, sight, 1 / (nearness * float(eye_.lens.fx) * slant));
  }

  // Finds how the normal changes over a triangle.
  void enter(Facet facet) {
    const Shape& shape = *parts_[facet.mesh - 1].shape;
    const auto& [a, b, c] = shape.mesh.triangles[facet.triangle];
    first_corner_ = shape.mesh.vertices[a];
    const Vector3f to_b = shape.mesh.vertices[b] - first_corner_, to_c = shape.mesh.vertices[c] - first_corner_;
    const Vector3f area = to_b.cross(to_c), flat = area.normalized();
    const auto normal_at = [&](std::uint32_t vertex) {
      return shape.normals[vertex].dot(flat) > kSmoothCosine ? shape.normals[vertex] : flat;
    };
    first_normal_ = normal_at(a);
    normal_slope_ = ((normal_at(b) - first_normal_) * to_c.cross(flat).transpose() +
                     (normal_at(c) - first_normal_) * flat.cross(to_b).transpose()) /
                    std::max(area.norm(), 1e-12F);
    last_ = facet;
  }

  const Parts& parts_;
  const Raster& raster_;
  const Eye& eye_;
  std::vector<Painter> painters_;
  std::vector<Eigen::Isometry3f> part_from_eye_;
  Facet last_{};
  Vector3f first_corner_, first_normal_;
  Eigen::Matrix3f normal_slope_;
};

std::vector<std::uint8_t> rounded(const std::vector<float>& values, float zero) {
  std::vector<std::uint8_t> bytes(values.size());
  std::ranges::transform(values, bytes.begin(),
                         [=](float value) { return std::uint8_t(std::clamp(zero + value + 0.5F, 0.0F, 255.0F)); });
  return bytes;
}

// Gathers colours as YCbCr, by BT.601.
class Exposure {
 public:
  Exposure(int width, int height)
      : width_(width),
        height_(height),
        luma_(std::size_t(width) * height),
        blue_(luma_.size() / 4),
        red_(blue_.size()) {}

  void add(int x, int y, const Rgb& colour) {
    luma_[y * width_ + x] = (colour * Rgb(0.2568F, 0.5041F, 0.0979F, 0)).sum();
    const int coarse = y / 2 * (width_ / 2) + x / 2;
    blue_[coarse] += (colour * Rgb(-0.1482F, -0.2910F, 0.4392F, 0)).mean();
    red_[coarse] += (colour * Rgb(0.4392F, -0.3678F, -0.0714F, 0)).mean();
  }

  PlanarPicture developed(const Sensor& sensor) && {
    if (width_ >= kNativeWidth) smear(luma_, width_);
    for (std::uint32_t pixel = 0; float& value : luma_) value += sensor.grain * speckle(pixel++, sensor.seed, 0);
    return {{width_, height_, rounded(luma_, 16)},
            {width_ / 2, height_ / 2, rounded(blue_, 128)},
            {width_ / 2, height_ / 2, rounded(red_, 128)},
            false};
  }

 private:
  int width_, height_;
  std::vector<float> luma_, blue_, red_;
};

}  // namespace

Background background_of(const Parts& room, const Eye& eye, Look look) {
  const std::size_t pixels = std::size_t(eye.width) * eye.height;
  Raster raster = rasterise(meshes_of(room), eye, std::vector<Array4f>(pixels, Array4f::Zero()));
  Shader shader(room, raster, eye, look);
  std::vector<Rgb> colours;
  colours.reserve(pixels);
  for (int y = 0; y < eye.height; ++y) {
    for (int x = 0; x < eye.width; ++x) colours.push_back(shader.colour(x, y, Rgb::Constant(kSky)));
  }
  return {std::move(raster.nearness), std::move(colours)};
}

PlanarPicture photograph(const Background& background, const Shadow& shadow, const Parts& moving, const Eye& eye,
                         Look look, const Sensor& sensor) {
  const Raster raster = rasterise(meshes_of(moving), eye, background.nearness);
  Shader shader(moving, raster, eye, look);
  const Eigen::Isometry3f pose = eye.base_from_eye.cast<float>();
  const Vector3f step = pose.linear().col(0) / float(eye.lens.fx);
  Exposure exposure(eye.width, eye.height);
  for (int y = 0, pixel = 0; y < eye.height; ++y) {
    const Vector3f first = pose.linear() * eye.ray(0, float(y));
    for (int x = 0; x < eye.width; ++x, ++pixel) {
      const float nearness = background.nearness[pixel].mean();
      const float light = nearness > 0 ? shadow.light_at(pose.translation() + (first + float(x) * step) / nearness) : 1;
      exposure.add(x, y, (sensor.gain * shader.colour(x, y, light * background.colours[pixel])).min(255));
    }
  }
  return std::move(exposure).developed(sensor);
}

}  // namespace rigfit
