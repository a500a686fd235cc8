#include "core/io/streams/depth_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace rigfit {
namespace {

constexpr int kGridColumns = 48;
constexpr int kGridRows = 36;
constexpr std::size_t kMinSamples = 30;
constexpr int kSaturated = 0xFFFF;  // what exporters give to all that is farther
constexpr int kUpperHalf = 0x8000;

bool is_measured(int value) { return value > 0 && value < kSaturated; }
bool is_high(int value) { return value >= kUpperHalf && value < kSaturated; }

std::vector<int> sample_grid(const DepthImage& image) {
  std::vector<int> grid;
  grid.reserve(kGridColumns * kGridRows);
  for (int row = 0; row < kGridRows; ++row) {
    const std::uint16_t* line =
        &image.values[std::size_t((2 * row + 1) * image.height / (2 * kGridRows)) * image.width];
    for (int column = 0; column < kGridColumns; ++column) {
      grid.push_back(line[(2 * column + 1) * image.width / (2 * kGridColumns)]);
    }
  }
  return grid;
}

std::optional<DepthFault> find_range_fault(std::vector<int> grid, double unit, const DepthBounds& bounds) {
  std::erase_if(grid, std::not_fn(is_measured));
  if (grid.size() < kMinSamples) return std::nullopt;
  const auto depth_at = [&](double share) {
    const auto place = grid.begin() + std::ptrdiff_t(share * double(grid.size()));
    std::ranges::nth_element(grid, place);
    return *place * unit;
  };
  const double half = depth_at(0.5);
  if (half < bounds.near_half && depth_at(0.1) < bounds.near_tenth) {
    return DepthFault{
        fmt::format("has half of its view within {:.3g} mm, nearer than such a camera can see, so its "
                    "unit is wrong: it may be metres, centimetres, disparity or an 8-bit picture",
                    1000 * half)};
  }
  if (half > bounds.far_half && depth_at(0.03) > bounds.far_nearly_all) {
    return DepthFault{
        fmt::format("has hardly anything nearer than {:.2f} m and half of its view beyond {:.1f} m, so "
                    "its unit is wrong: it may be tenths of a millimetre, or scaled to fill 16 bits",
                    depth_at(0.03), half)};
  }
  return std::nullopt;
}

// What wrapping leaves along a line of pixels, and an object in front of a far wall does not.
struct WrapTraces {
  void add(int first, int second, int third, int fourth) {
    if (second < third) std::swap(first, fourth), std::swap(second, third);
    if (!is_high(second) || third == 0 || third >= kUpperHalf / 2) return;
    const int before = second - first, across = third + 0x10000 - second, after = fourth - third;
    if (first > 0 && 4 * std::min(before, after) > across && std::max(before, after) < 4 * across) ++seams;
    if (third < kUpperHalf / 8 && is_high(fourth)) ++specks;
  }

  int seams = 0;   // a slope that rises to the top of the range, and goes on rising from its bottom
  int specks = 0;  // one near pixel between far ones, where noise spreads far depth over the whole range
};

bool is_wrapped(const DepthImage& image, const std::vector<int>& grid) {
  constexpr int kLineGap = 8;
  constexpr int kMinSeams = 12;
  constexpr int kMinSpecks = 100;
  // An exporter that saturates does not wrap.
  if (std::ranges::none_of(grid, is_high) ||
      std::ranges::count(grid, kSaturated) > std::ranges::count_if(grid, is_high))
    return false;
  WrapTraces traces;
  const auto follow = [&](const std::uint16_t* at, std::size_t step) {
    if ((at[step] ^ at[2 * step]) >= kUpperHalf) traces.add(at[0], at[step], at[2 * step], at[3 * step]);
  };
  for (int y = 0; y < image.height; ++y) {
    const std::uint16_t* line = &image.values[std::size_t(y) * image.width];
    for (int x = 0; y % kLineGap == 0 && x + 3 < image.width; ++x) follow(line + x, 1);
    for (int x = 0; y + 3 < image.height && x < image.width; x += kLineGap) follow(line + x, image.width);
  }
  return traces.seams >= kMinSeams || traces.specks >= kMinSpecks;
}

// Across a slanted plane, such as a table, one over the depth changes evenly. In disparity the value itself does.
bool is_disparity(const std::vector<int>& grid) {
  constexpr int kMinVotes = 100;
  int as_depth = 0;
  int as_disparity = 0;
  const auto vote = [&](int a, int b, int c) {
    if (!is_measured(a) || !is_measured(b) || !is_measured(c)) return;
    const double slant = std::abs(double(c - a) / (c + a));
    if (slant < 0.06 || slant > 0.4) return;
    const double mean = (a + c) / 2.0;
    const double gap = mean * slant * slant;  // down to the harmonic mean
    as_depth += std::abs(b - (mean - gap)) < gap / 3;
    as_disparity += std::abs(b - mean) < gap / 3;
  };
  for (const int rows_apart : {2, 4}) {
    const std::size_t step = rows_apart * kGridColumns;
    for (std::size_t at = step; at + step < grid.size(); ++at) vote(grid[at - step], grid[at], grid[at + step]);
  }
  return as_disparity > kMinVotes + 4 * as_depth;
}

}  // namespace

// A ZED 2 sees from 0.2 m, and has the table or the arm in view. The ZED Mini sees from 0.07 m, and has the fingers.
DepthBounds droid_bounds(Mount mount) {
  return mount == Mount::base ? DepthBounds{0.1, 0.3, 1.5, 3.5} : DepthBounds{0.035, 0.1, 0.55, 1.0};
}

DepthBounds any_rig_bounds(Mount mount) {
  return mount == Mount::base ? DepthBounds{0.05, 0.3, 2.5, 7.0} : DepthBounds{0.035, 0.1, 2.0, 2.0};
}

std::optional<DepthFault> find_depth_fault(const DepthImage& image, const DepthBounds& bounds) {
  const std::vector<int> grid = sample_grid(image);
  std::optional<DepthFault> fault = find_range_fault(grid, image.metres_per_unit, bounds);
  if (is_wrapped(image, grid)) {
    if (fault) return DepthFault{fault->cause + ". It has also wrapped around at 16 bits"};
    return DepthFault{
        fmt::format("has wrapped around at 16 bits: what lies beyond {:.3g} m starts again from 0",
                    image.metres_per_unit * 0x10000),
        "Export it again, and set all that is too far, infinite or negative to 0 before the cast to uint16"};
  }
  if (!fault && is_disparity(grid)) {
    return DepthFault{"holds disparity or inverse depth: as depth, its planes would be curved",
                      "Export depth, which is fx * baseline / disparity"};
  }
  return fault;
}

}  // namespace rigfit
