#include "core/prepare/sparse_depth.h"

#include <algorithm>
#include <utility>

namespace rigfit::surface {
namespace {

constexpr int kWidestGap = 16;  // pixels

// Whether most pixels with depth have neighbours with depth.
bool is_whole(const DepthImage& image) {
  constexpr std::size_t kStride = 211;
  constexpr double kWhole = 0.8;
  int valid = 0, joined = 0;
  for (std::size_t at = 0; at + image.width + 1 < image.values.size(); at += kStride) {
    if (image.values[at] == 0) continue;
    ++valid;
    joined += int(image.values[at + 1] > 0 && image.values[at + image.width] > 0);
  }
  return joined >= kWhole * valid;
}

// Along one row or column. A plane is linear in one over the depth.
void bridge_gaps(std::uint16_t* line, int length, std::ptrdiff_t stride, int widest, float focal_length) {
  constexpr float kSteepest = 3;   // a larger slope is a step from one surface to another
  constexpr float kNoise = 0.01F;  // of the depth
  for (int last = -1, at = 0; at < length; ++at) {
    if (line[at * stride] == 0) continue;
    const int first = std::exchange(last, at), gap = at - first;
    if (first < 0 || gap == 1 || gap > widest) continue;
    const float from = line[first * stride], to = line[at * stride];
    if (std::abs(to - from) > std::min(from, to) * (kSteepest * float(gap) / focal_length + kNoise)) continue;
    for (int i = 1; i < gap; ++i) {
      line[(first + i) * stride] = std::uint16_t(std::lround(from * to / std::lerp(to, from, float(i) / float(gap))));
    }
  }
}

}  // namespace

// The shortest gaps come first, since a chord cuts into a curved surface.
std::optional<DepthImage> filled_if_sparse(const DepthImage& image) {
  if (is_whole(image)) return std::nullopt;
  DepthImage filled = image;
  for (const int widest : {2, 4, 8, kWidestGap, kWidestGap}) {
    for (std::ptrdiff_t y = 0; y < image.height; ++y)
      bridge_gaps(&filled.values[y * image.width], image.width, 1, widest, float(image.lens.fx));
    for (int x = 0; x < image.width; ++x)
      bridge_gaps(&filled.values[x], image.height, image.width, widest, float(image.lens.fy));
  }
  return filled;
}

}  // namespace rigfit::surface
