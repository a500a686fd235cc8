#include "core/bake/extrusion.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <stdexcept>

namespace rigfit {
namespace {

using Eigen::Vector2d;
using Triangle = std::array<std::uint32_t, 3>;

constexpr double kArcStep = radians(32);

Vector2d left_of(const Vector2d& way) { return {-way.y(), way.x()}; }
double side_of(const Vector2d& from, const Vector2d& to, const Vector2d& point) {
  return left_of(to - from).dot(point - from);
}

// The arc's sides touch the circle from outside, so the straight sides keep their places.
void add_arc(const Vector2d& before, const Corner& corner, const Vector2d& after, Profile& profile) {
  const Vector2d at(corner.x, corner.y);
  const Vector2d in = (at - before).normalized();
  const double turn = std::atan2(left_of(in).dot(after - at), in.dot(after - at));
  const int steps = corner.radius > 0 ? int(std::ceil(std::abs(turn) / kArcStep)) : 1;
  const Vector2d inwards = std::copysign(corner.radius, turn) * left_of(in);
  const Vector2d centre = at - corner.radius * std::tan(std::abs(turn) / 2) * in + inwards;
  for (int step = 0; step < steps; ++step) {
    profile.emplace_back(centre -
                         Eigen::Rotation2Dd(turn * (step + 0.5) / steps) * inwards / std::cos(turn / steps / 2));
  }
}

Vector2d inset_corner(const Profile& profile, std::size_t corner, double inset) {
  const Vector2d& at = profile[corner];
  const Vector2d first = left_of(at - profile[(corner + profile.size() - 1) % profile.size()]).normalized();
  const Vector2d second = left_of(profile[(corner + 1) % profile.size()] - at).normalized();
  return at + inset * (first + second) / (1 + first.dot(second));
}

bool is_ear(const Profile& profile, const Triangle& corners) {
  const auto &a = profile[corners[0]], &b = profile[corners[1]], &c = profile[corners[2]];
  return side_of(a, b, c) > 0 && std::ranges::none_of(profile, [&](const Vector2d& point) {
           return point != a && point != b && point != c &&
                  std::min({side_of(a, b, point), side_of(b, c, point), side_of(c, a, point)}) >= 0;
         });
}

// By cutting off ears.
std::vector<Triangle> triangles_in(const Profile& profile) {
  std::vector<std::uint32_t> left(profile.size());
  std::iota(left.begin(), left.end(), 0);
  std::vector<Triangle> triangles;
  for (std::size_t at = 0, misses = 0; left.size() > 2; ++at) {
    const Triangle corners{left[at % left.size()], left[(at + 1) % left.size()], left[(at + 2) % left.size()]};
    if (++misses > profile.size()) throw std::invalid_argument("a profile crosses itself or runs clockwise");
    if (!is_ear(profile, corners)) continue;
    triangles.push_back(corners);
    std::erase(left, corners[1]);
    misses = 0;
  }
  return triangles;
}

}  // namespace

Profile profile_through(const std::vector<Corner>& corners) {
  Profile profile;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Corner& before = corners[(i + corners.size() - 1) % corners.size()];
    const Corner& after = corners[(i + 1) % corners.size()];
    add_arc({before.x, before.y}, corners[i], {after.x, after.y}, profile);
  }
  return profile;
}

Profile symmetric_profile(std::vector<Corner> half) {
  for (const std::vector<Corner> right = half; const Corner& corner : std::views::reverse(right)) {
    if (corner.x > 0) half.push_back({-corner.x, corner.y, corner.radius});
  }
  return profile_through(half);
}

Profile circle_profile(const Vector2d& centre, double radius, int sides) {
  const double step = radians(360) / sides;
  Profile profile(sides);
  for (int side = 0; side < sides; ++side) {
    profile[side] = centre + Eigen::Rotation2Dd(step * side) * Vector2d(radius * std::sqrt(step / std::sin(step)), 0);
  }
  return profile;
}

Mesh extruded(const Profile& profile, const std::vector<Level>& levels) {
  const auto count = std::uint32_t(profile.size());
  Mesh mesh;
  for (const Level& level : levels) {
    for (std::uint32_t corner = 0; corner < count; ++corner) {
      const Vector2d at = inset_corner(profile, corner, level.inset);
      mesh.vertices.emplace_back(at.x(), at.y(), level.z);
    }
  }
  const auto top = std::uint32_t(mesh.vertices.size()) - count;
  for (std::uint32_t here = 0; here < top; ++here) {
    const std::uint32_t next = here / count * count + (here + 1) % count;
    mesh.triangles.insert(mesh.triangles.end(), {{here, next, next + count}, {here, next + count, here + count}});
  }
  for (const auto& [a, b, c] : triangles_in(profile)) {
    mesh.triangles.insert(mesh.triangles.end(), {{a, c, b}, {top + a, top + b, top + c}});
  }
  return mesh;
}

}  // namespace rigfit
