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

Boxes unused_boxes() {
  constexpr float kFar = std::numeric_limits<float>::infinity();
  Boxes boxes{};
  for (int slot = 0; slot < kFanOut; ++slot) {
    boxes.low.set(slot, {kFar, kFar, kFar});
    boxes.high.set(slot, {-kFar, -kFar, -kFar});
  }
  return boxes;
}

}  // namespace

CloudIndex::CloudIndex(std::vector<Eigen::Vector3f> points)
    : size_(int(points.size())), leaves_(groups_of_sixteen(size_)) {
  sort_into_kd_order(points);
  for (int i = 0; i < std::ssize(leaves_) * kFanOut; ++i) {
    const Eigen::Vector3f& point = points[std::min(i, size_ - 1)];
    leaves_[i / kFanOut].set(i % kFanOut, {point.x(), point.y(), point.z()});
  }
  fit_boxes();
}

CloudIndex::CloudIndex(const CloudSpan& cloud)
    : size_(cloud.size), leaves_(cloud.leaves, cloud.leaves + cloud.leaf_count()) {
  fit_boxes();
}

void CloudIndex::fit_boxes() {
  leaf_boxes_.resize(span().tile_count(), unused_boxes());
  tile_boxes_.resize(span().block_count(), unused_boxes());
  for (int leaf = 0; leaf < std::ssize(leaves_); ++leaf)
    enclose(leaves_[leaf], leaves_[leaf], leaf_boxes_.data(), leaf);
  for (int tile = 0; tile < std::ssize(leaf_boxes_); ++tile) {
    enclose(leaf_boxes_[tile].low, leaf_boxes_[tile].high, tile_boxes_.data(), tile);
  }
}

PoseRows pose_rows(const Pose& pose) {
  PoseRows rows{};
  Eigen::Map<Eigen::Matrix<float, 3, 4, Eigen::RowMajor>>(rows.m[0]) = pose.affine().cast<float>();
  return rows;
}

}  // namespace rigfit
