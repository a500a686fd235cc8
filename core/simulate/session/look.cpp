#include "core/simulate/session/look.h"

#include <algorithm>

namespace rigfit {
namespace {

using Eigen::Array4f;
using Eigen::Vector3f;

constexpr float kPatternOrigin = 64;  // metres; keeps the pattern's coordinates positive
constexpr float kPanelPitch = 0.09F;
constexpr float kAmbient = 0.62F;

Rgb grey(float level) { return Rgb::Constant(level); }

Rgb tinted(float level, float saturation, int variety) {
  const auto channel = [&](int number) { return 1 + saturation * speckle(variety + 1, number, 7); };
  return level * (1 + 0.25F * speckle(variety + 1, 0, 3)) * Rgb(channel(0), channel(1), channel(2), 0);
}

Painter::Finish finish_of(const Part& part, Look look) {
  const bool is_robot = part.material == Material::arm || part.material == Material::tool;
  if (look == Look::speckled) return is_robot ? Painter::Finish{grey(205), 0.05F} : Painter::Finish{grey(125), 0.16F};
  if (part.material == Material::arm) return {grey(205), 0.004F, 50, true};
  if (part.material == Material::tool) return {grey(30), 0.12F, 30};
  if (part.material == Material::furniture) return {tinted(150, 0.14F, part.variety), 0.02F, 8};
  return {tinted(135, 0.5F, part.variety), 0.11F, 12};
}

// Blocks of one size with random shades, blended over a pixel's width. They fade as they become too small to be seen.
float blocks(const Array4f& point, float size, float footprint) {
  const float blur = footprint / size;
  if (blur >= 1) return 0;
  const Array4f at = point / size;
  const Eigen::Array4i cell = at.cast<int>();
  const Array4f next = ((at - cell.cast<float>() - 0.5F) / blur + 0.5F).max(0).min(1);
  // Each axis has its own run of shades, and their products make the blocks.
  const auto shade = [&](int axis) {
    const float own = speckle(cell[axis], axis, 1);
    return own + next[axis] * (speckle(cell[axis] + 1, axis, 1) - own);
  };
  const float x = shade(0), y = shade(1), z = shade(2);
  return (x * y + y * z + z * x) * std::min(1.0F, 2 - 2 * blur);
}

// How much of the pixel lies in one of a lattice of boxes.
float in_panel(const Array4f& point, float footprint) {
  const Array4f at = point / kPanelPitch;
  const float from_middle = (at - at.cast<int>().cast<float>() - 0.5F).abs().head<3>().maxCoeff();
  return std::clamp((0.25F - from_middle) * kPanelPitch / footprint + 0.5F, 0.0F, 1.0F);
}

}  // namespace

Painter::Painter(const Part& part, Look look) : finish_(finish_of(part, look)) {
  lamps_ << towards_main_lamp().transpose(), 0.55F, -0.5F, 0.67F, -0.7F, -0.15F, 0.7F, 0, 0, 0;
  lamps_ *= part.base_from_part.linear().cast<float>();
  // Askew, so that no flat surface runs along the blocks' own faces.
  const Vector3 origin = Vector3::Constant(kPatternOrigin + 0.37 * part.variety);
  pattern_from_part_ = pose_from_xyz_rpy(origin, {0.5, 0.6, 0.7}).matrix().cast<float>();
}

Rgb Painter::colour(const Vector3f& point, const Vector3f& normal, const Vector3f& sight, float footprint) const {
  const Array4f at = pattern_from_part_ * Eigen::Vector4f(point.x(), point.y(), point.z(), 1);
  float paint = 1;
  for (const float size : {0.005F, 0.015F, 0.045F}) paint += finish_.grain * blocks(at, size, footprint);
  if (finish_.has_panels) paint *= 1 - 0.6F * in_panel(at, footprint);
  const float light = kAmbient + 0.19F * (lamps_ * normal).array().max(0).sum();
  const Array4f mirrored = (lamps_ * (sight - 2 * sight.dot(normal) * normal)).array().max(0.1F);
  return finish_.colour * paint * light + finish_.shine * mirrored.square().square().square().square().sum();
}

}  // namespace rigfit
