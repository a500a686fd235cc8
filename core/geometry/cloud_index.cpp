#include "core/geometry/cloud_index.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <span>

namespace rigfit {
namespace {

constexpr std::size_t kNarrowestVector = 4;

// The first part of each split is a power of two, so that no leaf or tile straddles a cut.
void sort_into_kd_order(std::span<Eigen::Vector3f> points) {
  if (points.size() <= kNarrowestVector) return;
  Eigen::AlignedBox3f box;
  for (const Eigen::Vector3f& point : points) box.extend(point);
  int axis = 0;
  box.sizes().maxCoeff(&axis);
  const std::size_t half = std::bit_floor(points.size() - 1);
  std::ranges::nth_element(points, points.begin() + half, {}, [axis](const auto& point) { return point[axis]; });
  sort_into_kd_order(points.first(half));
  sort_into_kd_order(points.subspan(half));
}

// One box for each item, around its sixteen low and high corners.
template <class Item, class Low, class High>
std::vector<Boxes> boxes_around(const std::vector<Item>& items, Low low, High high) {
  Boxes unused{};
  for (const auto axis : {&Leaf::x, &Leaf::y, &Leaf::z}) {
    std::ranges::fill(unused.low.*axis, std::numeric_limits<float>::infinity());
    std::ranges::fill(unused.high.*axis, -std::numeric_limits<float>::infinity());
  }
  using Row = Eigen::Map<const Eigen::Array<float, kFanOut, 1>>;
  std::vector<Boxes> boxes((items.size() + kFanOut - 1) / kFanOut, unused);
  for (std::size_t i = 0; i < items.size(); ++i) {
    for (const auto axis : {&Leaf::x, &Leaf::y, &Leaf::z}) {
      (boxes[i / kFanOut].low.*axis)[i % kFanOut] = Row(std::invoke(low, items[i]).*axis).minCoeff();
      (boxes[i / kFanOut].high.*axis)[i % kFanOut] = Row(std::invoke(high, items[i]).*axis).maxCoeff();
    }
  }
  return boxes;
}

}  // namespace

CloudIndex::CloudIndex(std::vector<Eigen::Vector3f> points)
    : size(int(points.size())), leaves((size + kFanOut - 1) / kFanOut) {
  sort_into_kd_order(points);
  for (std::size_t i = 0; i < leaves.size() * kFanOut; ++i) {
    const Eigen::Vector3f& source = points[std::min(i, points.size() - 1)];
    Leaf& leaf = leaves[i / kFanOut];
    leaf.x[i % kFanOut] = source.x();
    leaf.y[i % kFanOut] = source.y();
    leaf.z[i % kFanOut] = source.z();
  }
  fit_boxes();
}

Eigen::Vector3f CloudIndex::point(int index) const {
  const Leaf& leaf = leaves[index / kFanOut];
  return {leaf.x[index % kFanOut], leaf.y[index % kFanOut], leaf.z[index % kFanOut]};
}

void CloudIndex::fit_boxes() {
  leaf_boxes = boxes_around(leaves, std::identity(), std::identity());
  tile_boxes = boxes_around(leaf_boxes, &Boxes::low, &Boxes::high);
}

PoseRows pose_rows(const Pose& pose) {
  PoseRows rows{};
  Eigen::Map<Eigen::Matrix<float, 3, 4, Eigen::RowMajor>>(rows.m[0]) = pose.affine().cast<float>();
  return rows;
}

}  // namespace rigfit
