#include "core/report/session/cloud.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/depth/robot_mask.h"

namespace rigfit::report {
namespace {

constexpr std::size_t kColours = 64;
constexpr int kThinning = 3;  // of the frames beside the main one
constexpr double kLinkMargin = 0.03;
constexpr double kToolMargin = 0.05;

void add_view(const Comparison& comparison, const ShownView& view, int phase, BothSides<Cloud>& clouds) {
  const ShownView::Placed& best = view.sides[view.sides[kAfter].base_from_camera ? kAfter : kBefore];
  if (!best.base_from_camera || view.is_beyond_bump) return;
  const bool is_main = view.frame == comparison.main_frame;
  const RobotMask mask(comparison.motion, best.posture, *best.base_from_camera, kLinkMargin, kToolMargin);
  for (int y = 0; y < view.height; ++y) {
    for (int x = 0; x < view.width; ++x) {
      const int cell = y * view.width + x;
      if (best.depth[cell] == 0) continue;
      if (!is_main && (x + y + phase) % kThinning != 0) continue;
      if (!is_main && mask.covers(view.point(cell, best.depth[cell]).cast<float>())) continue;
      for (const int side : {kBefore, kAfter}) {
        const ShownView::Placed& placed = view.sides[side];
        if (!placed.base_from_camera) continue;
        const Vector3 position = *placed.base_from_camera * view.point(cell, placed.depth[cell]);
        clouds[side].push_back({position.cast<float>(), view.tint});
      }
    }
  }
}

}  // namespace

Colour colour_of(int tint) {
  static const std::vector<Colour> colours = [] {
    // From Okabe and Ito's palette, which colour-blind readers can tell apart too.
    std::vector<Colour> all{{0, 114, 178}, {230, 159, 0}, {204, 80, 160}, {0, 158, 115}, {86, 180, 233}, {213, 94, 0}};
    while (all.size() < kColours) {
      const double hue = double(all.size()) * radians(137.5);
      const auto channel = [&](double shift) { return std::uint8_t(125 + 90 * std::cos(hue + radians(shift))); };
      all.push_back({channel(0), channel(120), channel(240)});
    }
    return all;
  }();
  return colours[tint % kColours];
}

BothSides<Cloud> merged_clouds(const Comparison& comparison) {
  BothSides<Cloud> clouds;
  for (int phase = 0; const ShownView& view : comparison.views) add_view(comparison, view, phase++, clouds);
  return clouds;
}

std::string ply_file(const Cloud& cloud, const Comparison& comparison) {
  std::string bytes = "ply\nformat binary_little_endian 1.0\ncomment metres, in the robot's base frame\n";
  for (int tint = 0; const int frame : comparison.tinted_frames) {
    bytes += fmt::format("comment colour {} is frame {}.\n", fmt::join(colour_of(tint++), " "), frame);
  }
  for (int camera = 0; comparison.tinted_frames.empty() && camera < int(comparison.cameras.size()); ++camera) {
    // Readers take a header's lines to be short and in ASCII.
    std::string name = comparison.cameras[camera].camera.name.substr(0, 64);
    std::ranges::replace_if(name, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
    bytes += fmt::format("comment colour {} is camera {}.\n", fmt::join(colour_of(camera), " "), name);
  }
  bytes += fmt::format("element vertex {}\n", cloud.size());
  bytes += "property float x\nproperty float y\nproperty float z\n";
  bytes += "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n";
  for (const CloudPoint& point : cloud) {
    const Colour colour = colour_of(point.tint);
    bytes.append(reinterpret_cast<const char*>(point.position.data()), sizeof point.position);
    bytes.append(reinterpret_cast<const char*>(colour.data()), colour.size());
  }
  return bytes;
}

}  // namespace rigfit::report
