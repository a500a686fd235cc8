#include "core/markers/detect/outline.h"

#include <algorithm>
#include <limits>
#include <ranges>

namespace rigfit::markers {
namespace {

constexpr double kMinWidth = 3;  // pixels
constexpr double kMinShareOfHull = 0.65;
constexpr double kMinShareOfQuad = 0.85;

std::vector<Vector2> convex_hull(std::span<const Run> rows) {
  std::vector<Vector2> hull;
  std::size_t kept = 0;
  const auto add = [&](const Vector2& point) {
    while (hull.size() > kept + 1 && cross(hull.back() - hull[hull.size() - 2], point - hull.back()) <= 0)
      hull.pop_back();
    hull.push_back(point);
  };
  // The first and last rows reach half a pixel beyond their centres.
  const auto y_of = [&](const Run& row) { return row.y + 0.5 * ((&row == &rows.back()) - (&row == &rows.front())); };
  for (const Run& row : rows) add({row.end - 0.5, y_of(row)});
  kept = hull.size();
  for (const Run& row : rows | std::views::reverse) add({row.begin - 0.5, y_of(row)});
  return hull;
}

double polygon_area(const std::vector<Vector2>& polygon) {
  double twice = cross(polygon.back(), polygon.front());
  for (std::size_t i = 1; i < polygon.size(); ++i) twice += cross(polygon[i - 1], polygon[i]);
  return twice / 2;
}

// Drops the side whose neighbours, drawn out until they meet, add the least area, and returns that area. Unlike
// picking four of the points, this restores the corners that blur has rounded off.
double drop_one_side(std::vector<Vector2>& polygon) {
  const std::size_t count = polygon.size();
  double least = std::numeric_limits<double>::infinity();
  std::size_t chosen = 0;
  Vector2 corner = polygon[0];
  for (std::size_t before = count - 3, from = count - 2, to = count - 1, after = 0; after < count;
       before = from, from = to, to = after++) {
    const Vector2 in = polygon[from] - polygon[before];
    const Vector2 side = polygon[to] - polygon[from];
    const Vector2 out = polygon[after] - polygon[to];
    if (cross(in, out) <= 0) continue;
    const double reach = cross(side, out) / cross(in, out);
    if (const double added = reach * cross(in, side) / 2; added < least) {
      least = added;
      chosen = from;
      corner = polygon[from] + reach * in;
    }
  }
  polygon[(chosen + 1) % count] = corner;
  polygon.erase(polygon.begin() + std::ptrdiff_t(chosen));
  return least;
}

}  // namespace

std::optional<Quad> outline_of(std::span<const Run> rows) {
  double filled = 0;
  for (const Run& row : rows) filled += row.end - row.begin;
  if (filled < kMinWidth * double(rows.size())) return std::nullopt;
  std::vector<Vector2> polygon = convex_hull(rows);
  const double hull_area = polygon_area(polygon);
  if (filled < kMinShareOfHull * hull_area) return std::nullopt;
  for (double area = hull_area; polygon.size() > 4;) {
    area += drop_one_side(polygon);
    if (hull_area < kMinShareOfQuad * area) return std::nullopt;
  }
  const Quad quad{polygon[0], polygon[1], polygon[2], polygon[3]};
  for (int side = 0; side < 4; ++side) {
    if (side_of(quad, side).norm() < kMinWidth || width_across(quad, side) < kMinWidth) return std::nullopt;
  }
  return quad;
}

}  // namespace rigfit::markers
