#include "core/prepare/sampling.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/base/statistics.h"

namespace rigfit::surface {
namespace {

constexpr int kCandidatesPerSample = 5;
constexpr float kPlaneRadius = 0.06F;     // metres
constexpr float kPlaneTolerance = 0.15F;  // of that radius

// Calls `visit` for the surfels on a skewed grid that has at least about `wanted` of them.
template <class Visit>
void visit_grid(const DepthMap& map, int wanted, double max_depth, const Visit& visit) {
  constexpr int kProbeStride = 97;
  int valid = 0;
  for (std::size_t cell = 0; cell < map.cells.size(); cell += 2 * kProbeStride) {
    valid += map.cells[cell] > 0 && map.cells[cell] < max_depth ? kProbeStride : 0;
  }
  const int cells_each = std::max(1, valid / wanted);
  const int down = int(std::sqrt(cells_each));
  const int across = cells_each / down;
  for (int y = 0; y < map.height; y += down) {
    for (int x = y / down % across; x < map.width; x += across) {
      if (map.depth(x, y) >= max_depth) continue;
      if (const auto surfel = map.surfel(x, y)) visit(*surfel, x, y);
    }
  }
}

// Keeps each surfel with a chance in proportion to its weight, evenly along the list rather than at random.
std::vector<Surfel> keep_by_weight(const std::vector<Surfel>& surfels, const std::vector<float>& weights, int count) {
  if (int(surfels.size()) <= count) return surfels;
  const float scale = float(count) / std::reduce(weights.begin(), weights.end());
  std::vector<Surfel> kept;
  kept.reserve(count + 1);
  float owed = 0.5F;
  for (std::size_t i = 0; i < surfels.size(); ++i) {
    owed += std::min(weights[i] * scale, 1.0F);
    if (owed < 1) continue;
    kept.push_back(surfels[i]);
    owed -= 1;
  }
  return kept;
}

// Flat means that the surface goes on in the same plane along both of the picture's axes, to one side at least.
bool is_on_plane(const DepthMap& map, const Surfel& surfel, int x, int y) {
  const int radius = std::clamp(int(kPlaneRadius * map.lens.fx / surfel.point.z()), 2, 24);
  const float tolerance = kPlaneTolerance * float(radius) * surfel.point.z() / float(map.lens.fx);
  const auto goes_on = [&](int there_x, int there_y) {
    return there_x >= 0 && there_y >= 0 && there_x < map.width && there_y < map.height &&
           std::abs(surfel.normal.dot(map.point(there_x, there_y) - surfel.point)) < tolerance;
  };
  return (goes_on(x - radius, y) || goes_on(x + radius, y)) && (goes_on(x, y - radius) || goes_on(x, y + radius));
}

// Whether the camera sees `past` times as far at this cell, or nothing at all, at two other times. Once may be a fault.
bool has_moved(const DepthMap& map, std::span<const DepthMap* const> other_times, int x, int y, float past) {
  return std::ranges::count_if(other_times, [&](const DepthMap* other) {
           if (other->width != map.width || other->height != map.height) return false;
           return other->depth(x, y) == 0 || other->depth(x, y) > past * map.depth(x, y);
         }) >= 2;
}

}  // namespace

std::vector<Surfel> balanced_sample(const std::vector<Surfel>& surfels, int count) {
  std::array<float, kDirectionBins> share{};
  for (const Surfel& surfel : surfels) share[direction_bin(surfel.normal)] += 1;
  // Directions that only a handful of points have are mostly noise, and get no further boost.
  const float rarest = float(surfels.size()) / 100;
  for (float& value : share) value = 1 / std::sqrt(std::max(value, rarest));
  std::vector<float> weights(surfels.size());
  std::ranges::transform(surfels, weights.begin(), [&](const Surfel& one) { return share[direction_bin(one.normal)]; });
  return keep_by_weight(surfels, weights, count);
}

double near_range(const DepthMap& map) {
  constexpr float kTool = 0.3F;  // metres
  constexpr double kNear = 1.25;
  constexpr double kLeastShare = 0.25;
  constexpr std::size_t kProbeStride = 97;
  std::vector<float> depths;
  for (std::size_t cell = 0; cell < map.cells.size(); cell += 2 * kProbeStride) {
    if (map.cells[cell] > kTool) depths.push_back(map.cells[cell]);
  }
  return depths.empty() ? kNear : std::max<double>(kNear, 1.01 * quantile(depths, kLeastShare));
}

std::vector<Surfel> sample_movers(const DepthMap& map, std::span<const DepthMap* const> other_times, int count,
                                  double max_depth) {
  constexpr int kGridPerMover = 100;
  constexpr float kPastNoise = 1.06F;
  std::vector<Surfel> candidates;
  std::vector<float> weights;
  visit_grid(map, kGridPerMover * count, max_depth, [&](const Surfel& surfel, int x, int y) {
    if (!has_moved(map, other_times, x, y, kPastNoise) || is_on_plane(map, surfel, x, y)) return;
    candidates.push_back(surfel);
    weights.push_back(1);
  });
  return keep_by_weight(candidates, weights, count);
}

std::vector<Surfel> sample_scene(const DepthMap& map, int count, double max_depth) {
  std::vector<Surfel> candidates;
  visit_grid(map, kCandidatesPerSample * count, max_depth,
             [&](const Surfel& surfel, int, int) { candidates.push_back(surfel); });
  return balanced_sample(candidates, count);
}

std::vector<Surfel> sample_landmarks(const DepthMap& map, std::span<const DepthMap* const> other_times, int count,
                                     double max_depth) {
  constexpr int kGridPerLandmark = 14;
  constexpr float kMovedWeight = 4;
  constexpr float kWellPast = 1.35F;
  std::vector<Surfel> candidates;
  std::vector<float> weights;
  visit_grid(map, kGridPerLandmark * count, max_depth, [&](const Surfel& surfel, int x, int y) {
    if (is_on_plane(map, surfel, x, y)) return;
    candidates.push_back(surfel);
    weights.push_back(std::min(surfel.point.z(), 1.0F) *
                      (has_moved(map, other_times, x, y, kWellPast) ? kMovedWeight : 1));
  });
  return keep_by_weight(candidates, weights, count);
}

}  // namespace rigfit::surface
