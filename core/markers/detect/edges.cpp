#include "core/markers/detect/edges.h"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <vector>

namespace rigfit::markers {
namespace {

constexpr int kMaxCrossings = 128;  // of a side; more add nothing
constexpr int kPasses = 2;
constexpr double kCurvedFromPx = 64;  // a lens bends longer sides measurably
constexpr double kStrayPx = 1;
constexpr double kMinInlierShare = 0.4;
constexpr int kSharpRampPx = 3;  // over which the steps of an edge in focus stay above a third of its steepest

// Where a line of pixels crosses the edge.
struct Crossing {
  const std::uint8_t* pixels = nullptr;
  Eigen::Vector3d basis;  // 1, t and t^2 - 1, with t from -1 to 1 along the side
  double at = 0;
  double height = 0;  // of the steepest step
};

// One side, in the frame where it is nearer to horizontal. Its `shape` times a basis gives the vertical position.
class Edge {
 public:
  Edge(const Picture& picture, const Quad& quad, int side, int cells, bool inverted) {
    const Vector2 along = side_of(quad, side);
    const Vector2 middle = quad[side] + along / 2;
    major_ = std::abs(along.x()) >= std::abs(along.y()) ? 0 : 1;
    const int minor = 1 - major_;
    const std::array<std::ptrdiff_t, 2> strides{1, picture.width};
    const std::array<int, 2> size{picture.width, picture.height};
    stride_ = strides[minor];
    count_ = size[minor];
    middle_ = middle[major_];
    half_length_ = along[major_] / 2;
    shape_ = {middle[minor], along[minor] / 2, 0};
    slant_ = along.norm() / std::abs(along[major_]);
    cell_ = width_across(quad, side) / cells;
    outward_ = outward_from(along)[minor] > 0 ? 1 : -1;
    sign_ = inverted ? -outward_ : outward_;

    const double half = std::abs(half_length_);
    const double span = std::max(0.6 * half, std::min(half - 2, 0.88 * half));  // blur rounds the ends
    const int last = std::min(int(middle_ + span), size[major_] - 1);
    crossings_.reserve(kMaxCrossings);
    for (int u = std::max(int(std::ceil(middle_ - span)), 0); u <= last; u += 1 + int(2 * span / kMaxCrossings)) {
      const double t = (u - middle_) / half_length_;
      crossings_.push_back(
          {&picture.pixels[u * strides[major_]], {1, t, along.norm() > kCurvedFromPx ? t * t - 1 : 0}});
    }
  }

  bool fit() {
    if (crossings_.size() < 3 || !find_steepest_steps() || !choose_line()) return false;
    const double reach = window_reach();
    for (int pass = 0; pass < kPasses; ++pass) {
      centre_on_steps(reach);
      if (!fit_shape()) return false;
    }
    return true;
  }

  Vector2 point(double t) const {
    const Vector2 uv(middle_ + half_length_ * t, shape_.dot(Eigen::Vector3d(1, t, t * t - 1)));
    return major_ == 0 ? uv : uv.reverse();
  }
  Vector2 tangent(double t) const { return point(t + 0.5) - point(t - 0.5); }
  double steepness() const { return height_ * slant_; }

 private:
  // Between pixels v and v + 1, positive towards the paper.
  int step_at(const Crossing& crossing, int v) const {
    return sign_ * (crossing.pixels[(v + 1) * stride_] - crossing.pixels[v * stride_]);
  }

  bool find_steepest_steps() {
    const int reach = int(slant_ * std::clamp(0.6 * cell_, 1.5, 3 + 0.1 * cell_) + 1) - 1;
    double heights = 1e-9;
    for (Crossing& crossing : crossings_) {
      const double expected = shape_.dot(crossing.basis);
      if (!(expected > 1 && expected < count_ - 2)) return false;
      int best = int(expected);
      int steepest = step_at(crossing, best);
      for (int v = std::max(best - reach, 1), last = std::min(best + reach, count_ - 3); v <= last; ++v) {
        const int step = step_at(crossing, v);
        best = step > steepest ? v : best;
        steepest = std::max(step, steepest);
      }
      crossing.height = std::max(steepest, 0);
      ramp_ += crossing.height * place_on_ramp(crossing, best);
      heights += crossing.height;
    }
    ramp_ /= heights * slant_;
    strictness_ = 1 / (slant_ * (kStrayPx + 0.06 * cell_ + 0.2 * std::max(ramp_ - kSharpRampPx, 0.0)));
    return true;
  }

  // Blur and shake flatten the ramp's top, so that noise picks its steepest step. Returns the ramp's width.
  int place_on_ramp(Crossing& crossing, int best) const {
    const int steepest = step_at(crossing, best);
    int sum = steepest;
    int moment = 0;
    int width = 1;
    const int farthest = int(slant_ * cell_);
    for (const int way : {-1, 1}) {
      for (int v = best + way; v >= 0 && v < count_ - 1 && std::abs(v - best) <= farthest; v += way, ++width) {
        const int step = step_at(crossing, v);
        if (3 * step <= steepest) break;
        sum += step;
        moment += step * (v - best);
      }
    }
    const double before = step_at(crossing, best - 1);
    const double after = step_at(crossing, best + 1);
    const double peak = std::clamp((after - before) / std::max(2 * (2 * steepest - before - after), 1.0), -0.5, 0.5);
    crossing.at = best + 0.5 + (width > kSharpRampPx && steepest > 0 ? double(moment) / sum : peak);
    return width;
  }

  // As far as the ramp runs, but short of the pattern's own edges, and of the paper's where its margin is narrow.
  double window_reach() const {
    const double least = 1.8 * slant_;
    const double reach =
        slant_ * std::max(std::clamp(0.5 * cell_, 1.8, 2.5 + 0.1 * cell_), std::min(0.8 * ramp_, 0.7 * cell_));
    for (int distance = 2; distance < reach; ++distance) {
      double fall = 0;
      for (const std::size_t eighth : {1, 3, 5, 7}) {
        const Crossing& crossing = crossings_[crossings_.size() * eighth / 8];
        const double v = std::clamp(shape_.dot(crossing.basis) + outward_ * distance, 0.0, count_ - 2.0);
        fall -= step_at(crossing, int(v)) / 4.0;
      }
      if (fall > 0.4 * height_) return std::max(least, distance - 0.5);
    }
    return reach;
  }

  // The line through two crossings that the strongest others follow: something may cover part of the edge.
  bool choose_line() {
    const std::size_t last = crossings_.size() - 1;
    double best = 0;
    for (const auto& [from, to] : {std::pair(1, 7), {0, 4}, {4, 8}, {2, 6}, {0, 6}, {2, 8}}) {
      const Crossing& a = crossings_[last * from / 8];
      const Crossing& b = crossings_[last * to / 8];
      const double slope = (b.at - a.at) / (b.basis[1] - a.basis[1]);
      const Eigen::Vector3d shape(a.at - slope * a.basis[1], slope, 0);
      double support = 0;
      for (const Crossing& crossing : crossings_) support += crossing.height * agreement(crossing, shape);
      if (support <= best) continue;
      best = support;
      shape_ = shape;
    }
    return best > 0 && fit_shape();
  }

  double agreement(const Crossing& crossing, const Eigen::Vector3d& shape) const {
    const double miss = (crossing.at - shape.dot(crossing.basis)) * strictness_;
    const double weight = std::max(0.0, 1 - miss * miss);
    return weight * weight;
  }

  // On a soft edge the centres lie well off the steepest steps, so the line follows before it judges them.
  void centre_on_steps(double reach) {
    double shift = 0;
    double weights = 1e-9;
    for (Crossing& crossing : crossings_) {
      const double weight = crossing.height * agreement(crossing, shape_);
      centre_on_step(crossing, reach);
      if (crossing.at == HUGE_VAL) continue;
      shift += weight * (crossing.at - shape_.dot(crossing.basis));
      weights += weight;
    }
    shape_[0] += shift / weights;
  }

  // A Newton step towards the centre of the grey ramp, under a window. It
  // works on squared grey levels, which undoes most of a camera's gamma: blur is symmetric only in linear light.
  void centre_on_step(Crossing& crossing, double reach) const {
    const double at = std::clamp(shape_.dot(crossing.basis), 0.0, count_ - 1.0);
    double pull = 0;
    double stiffness = 0;
    double total = 0;
    for (int v = std::max(int(at - reach - 0.5 + 1), 0), last = std::min(int(at + reach - 0.5), count_ - 2); v <= last;
         ++v) {
      const double step = step_at(crossing, v) * (crossing.pixels[(v + 1) * stride_] + crossing.pixels[v * stride_]);
      const double distance = v + 0.5 - at;
      const double weight = 1 - distance * distance * (1 / (reach * reach));
      pull += step * distance * weight * weight;
      stiffness += step * weight * (5 * weight - 4);
      total += step * weight;
    }
    crossing.at = total > 0 ? at + pull / std::max(stiffness, 0.3 * total) : HUGE_VAL;
  }

  bool fit_shape() {
    Eigen::Matrix3d normal = Eigen::Vector3d(0, 0, 1e-9).asDiagonal();
    Eigen::Vector3d right = Eigen::Vector3d::Zero();
    double inliers = 0;
    double heights = 0;
    for (const Crossing& crossing : crossings_) {
      const double agrees = agreement(crossing, shape_);
      if (agrees == 0) continue;
      const Eigen::Vector3d weighed = agrees * crossing.height * crossing.height * crossing.basis;
      normal += weighed * crossing.basis.transpose();
      right += weighed * crossing.at;
      inliers += agrees;
      heights += agrees * crossing.height;
    }
    shape_ = normal.inverse() * right;
    height_ = heights / inliers;
    return inliers >= kMinInlierShare * double(crossings_.size()) && shape_.allFinite();
  }

  int major_ = 0;  // the picture's axis along which t runs
  std::ptrdiff_t stride_ = 0;
  int count_ = 0;
  int outward_ = 0;
  int sign_ = 0;
  double middle_ = 0;
  double half_length_ = 0;  // signed
  double slant_ = 0;        // pixels along the scan for each one across the edge
  double cell_ = 0;
  double ramp_ = 0;        // its width
  double strictness_ = 0;  // one over how far a crossing may lie off the line
  double height_ = 0;
  Eigen::Vector3d shape_;
  std::vector<Crossing> crossings_;
};

Vector2 corner_between(const Edge& before, const Edge& after) {
  const Vector2 in = before.tangent(1);
  const Vector2 out = after.tangent(-1);
  return before.point(1) + in * cross(after.point(-1) - before.point(1), out) / cross(in, out);
}

}  // namespace

std::optional<RefinedQuad> refine_edges(const Picture& picture, const Quad& rough, int cells, bool inverted) {
  std::vector<Edge> edges;
  edges.reserve(4);
  RefinedQuad refined;
  for (int side = 0; side < 4; ++side) {
    if (!edges.emplace_back(picture, rough, side, cells, inverted).fit()) return std::nullopt;
    refined.steepness += edges.back().steepness() / 4;
  }
  for (int i = 0; i < 4; ++i) refined.corners[i] = corner_between(edges[(i + 3) % 4], edges[i]);
  if (!is_convex(refined.corners)) return std::nullopt;
  return refined;
}

}  // namespace rigfit::markers
