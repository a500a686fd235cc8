#include "core/markers/detect/edges.h"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

namespace rigfit::markers {
namespace {

constexpr int kMaxSteps = 8;
constexpr double kSettledPx = 0.01;
constexpr double kCornerShare = 0.1;  // of a side, at each end, where blur rounds it
constexpr double kCurvedFromPx = 64;  // a lens bends longer sides measurably

// A side in the frame where it is nearer to horizontal: v = offset + slope * t + bend * (t^2 - 1), t from -1 to 1.
struct Edge {
  int major = 0;  // the picture's axis along which t runs
  double middle = 0;
  double half_length = 0;  // signed
  Eigen::Vector3d shape;
  double steepness = 0;

  Vector2 point(double t) const {
    const Vector2 uv(middle + half_length * t, shape.dot(Eigen::Vector3d(1, t, t * t - 1)));
    return major == 0 ? uv : uv.reverse();
  }
  Vector2 tangent(double t) const { return point(t + 0.5) - point(t - 0.5); }
};

struct Pull {
  double towards = 0;
  double stiffness = 0;
  double peak = 0;
};

// Tukey's biweight over one line of pixels across the edge, each step between two pixels counting by its height.
Pull pull_across(const std::uint8_t* line, std::ptrdiff_t stride, int count, double at, double reach, int sign) {
  Pull pull;
  const int last = std::min(int(at + reach - 0.5), count - 2);
  for (int v = std::max(int(at - reach - 0.5 + 1), 0); v <= last; ++v) {
    const double step = sign * (line[(v + 1) * stride] - line[v * stride]);
    const double distance = v + 0.5 - at;
    const double weight = 1 - distance * distance / (reach * reach);
    pull.towards += step * distance * weight * weight;
    pull.stiffness += step * weight * (5 * weight - 4);
    pull.peak = std::max(pull.peak, step);
  }
  return pull;
}

std::optional<Edge> fit_edge(const Picture& picture, const Quad& quad, int side, int cells, bool inverted) {
  const Vector2 along = side_of(quad, side);
  const Vector2 middle = quad[side] + along / 2;
  const int major = std::abs(along.x()) >= std::abs(along.y()) ? 0 : 1;
  const int minor = 1 - major;
  Edge edge{major, middle[major], along[major] / 2, {middle[minor], along[minor] / 2, 0}};

  const std::array<std::ptrdiff_t, 2> stride{1, picture.width};
  const std::array<int, 2> size{picture.width, picture.height};
  const double slant = along.norm() / std::abs(along[major]);
  const double cell = width_across(quad, side) / cells;
  const double reach = slant * std::clamp(0.75 * cell, 2.0, 3.5 + 0.1 * cell);
  const int sign = (outward_from(along)[minor] > 0) != inverted ? 1 : -1;
  const double span = std::abs(edge.half_length) - std::max(1.0, kCornerShare * std::abs(along[major]));
  const int first = std::max(int(std::ceil(edge.middle - span)), 0);
  const int last = std::min(int(edge.middle + span), size[major] - 1);
  if (last - first < 2) return std::nullopt;

  for (int step = 0; step < kMaxSteps; ++step) {
    Eigen::Vector3d towards = Eigen::Vector3d::Zero();
    Eigen::Matrix3d spread = Eigen::Matrix3d::Zero();
    double stiffness = 0;
    edge.steepness = 0;
    for (int u = first; u <= last; ++u) {
      const double t = (u - edge.middle) / edge.half_length;
      const Eigen::Vector3d basis(1, t, along.norm() > kCurvedFromPx ? t * t - 1 : 0);
      const double at = edge.shape.dot(basis);
      if (!(at > 1 && at < size[minor] - 2)) return std::nullopt;
      const Pull pull = pull_across(&picture.pixels[u * stride[major]], stride[minor], size[minor], at, reach, sign);
      towards += pull.towards * basis;
      spread += basis * basis.transpose();
      stiffness += pull.stiffness / (last - first + 1);
      edge.steepness += pull.peak * slant / (last - first + 1);
    }
    spread(2, 2) += 1e-9;
    // Far from the edge the biweight is not convex, and Newton's step would overshoot.
    const Eigen::Vector3d change = spread.inverse() * towards / std::max({stiffness, 0.6 * edge.steepness, 1e-9});
    edge.shape += change;
    if (change.norm() < kSettledPx) break;
  }
  if ((edge.point(0) - middle).norm() > reach) return std::nullopt;
  return edge;
}

Vector2 corner_between(const Edge& before, const Edge& after) {
  const Vector2 in = before.tangent(1);
  const Vector2 out = after.tangent(-1);
  return before.point(1) + in * cross(after.point(-1) - before.point(1), out) / cross(in, out);
}

}  // namespace

std::optional<RefinedQuad> refine_edges(const Picture& picture, const Quad& rough, int cells, bool inverted) {
  std::array<Edge, 4> edges;
  RefinedQuad refined;
  for (int side = 0; side < 4; ++side) {
    const std::optional<Edge> edge = fit_edge(picture, rough, side, cells, inverted);
    if (!edge) return std::nullopt;
    edges[side] = *edge;
    refined.steepness += edge->steepness / 4;
  }
  for (int i = 0; i < 4; ++i) refined.corners[i] = corner_between(edges[(i + 3) % 4], edges[i]);
  if (!is_convex(refined.corners)) return std::nullopt;
  return refined;
}

}  // namespace rigfit::markers
