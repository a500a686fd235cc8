#include "core/depth/stereo/stereo.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <stdexcept>

#include "core/depth/stereo/pictures.h"

namespace rigfit::stereo {
namespace {

constexpr double kMetresPerUnit = 0.0002;
constexpr double kFarthest = 10;
constexpr float kMinDisparity = 1;
constexpr float kMaxStep = 0.75F;      // of disparity between neighbours on one surface
constexpr std::size_t kMinPatch = 60;  // cells; false matches seldom agree with each other over more

// `disparities` is a whole plane, whose margin keeps the search inside it.
void remove_speckles(std::vector<float>& disparities, int stride) {
  std::vector<std::uint8_t> seen(disparities.size());
  std::vector<int> patch;
  for (int start = 0; start < std::ssize(disparities); ++start) {
    if (seen[start] || disparities[start] == 0) continue;
    seen[start] = 1;
    patch.assign(1, start);
    for (std::size_t next = 0; next < patch.size(); ++next) {
      const int cell = patch[next];
      for (const int other : {cell - 1, cell + 1, cell - stride, cell + stride}) {
        if (seen[other] || disparities[other] == 0) continue;
        if (std::abs(disparities[other] - disparities[cell]) > kMaxStep) continue;
        seen[other] = 1;
        patch.push_back(other);
      }
    }
    if (patch.size() >= kMinPatch) continue;
    for (const int cell : patch) disparities[cell] = 0;
  }
}

DepthImage depth_on(const GreyImage& side_by_side, const Rig& rig, std::optional<int> gpu) {
  const Shape shape = shape_of(side_by_side, rig.lens.fx * rig.baseline / rig.nearest);
  std::vector<float> pictures = shrink_pictures(side_by_side, shape);
  std::vector<float> disparities = gpu ? match_on_gpu(shape, pictures, *gpu) : match_on_cpu(shape, pictures);
  float* memory = disparities.data();
  const Plane plane = Plane::take(memory, shape.width, shape.height);
  remove_speckles(disparities, plane.stride);

  const int cell = 2 * shrink_factor(side_by_side.width / 2);
  DepthImage image{shape.width, shape.height, {}, kMetresPerUnit, rig.lens.scaled(1.0 / cell, 1.0 / cell), cell};
  image.values.resize(shape.cells());
  const double focal_baseline = image.lens.fx * rig.baseline;
  const float least = std::max(kMinDisparity, float(focal_baseline / kFarthest));
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x) {
      const float disparity = plane.row(y)[x];
      if (!(disparity >= least)) continue;
      image.values[y * shape.width + x] = std::uint16_t(std::lrint(focal_baseline / kMetresPerUnit / disparity));
    }
  }
  return image;
}

// A GPU's first pairs are matched on the CPU as well, until one has had enough depth to show a faulty card.
void check_gpu(int gpu, const DepthImage& found, const GreyImage& side_by_side, const Rig& rig) {
  static std::mutex mutex;
  static std::set<int> passed;
  const std::scoped_lock lock(mutex);
  if (passed.contains(gpu)) return;
  const DepthImage expected = depth_on(side_by_side, rig, std::nullopt);
  if (const double share = share_differing(found, expected); share > 0.01) {
    throw std::runtime_error(
        fmt::format("cuda:{} disagrees with the CPU on {:.0f}% of a stereo pair's depth. "
                    "Use --device cpu or another GPU.",
                    gpu, 100 * share));
  }
  if (double(std::ranges::count(expected.values, 0)) < 0.95 * double(expected.values.size())) passed.insert(gpu);
}

}  // namespace

DepthImage compute_depth(const GreyImage& side_by_side, const Rig& rig, std::optional<int> gpu) {
  DepthImage image = depth_on(side_by_side, rig, gpu);
  if (gpu) check_gpu(*gpu, image, side_by_side, rig);
  return image;
}

double share_differing(const DepthImage& a, const DepthImage& b) {
  double differing = 0;
  for (std::size_t cell = 0; cell < a.values.size(); ++cell) {
    differing += std::abs(a.values[cell] - b.values.at(cell)) > 1 ? 1 : 0;
  }
  return differing / double(a.values.size());
}

}  // namespace rigfit::stereo
