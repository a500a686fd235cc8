#pragma once

#include <vector>

#include "core/geometry/cloud_layout.h"
#include "core/geometry/pose.h"

namespace rigfit {

// A cloud in k-d order, so that each leaf and each tile is compact, with their bounding boxes. Other clouds are moved
// into its frame to be searched, so it is built only once.
class CloudIndex {
 public:
  CloudIndex() = default;
  explicit CloudIndex(std::vector<Eigen::Vector3f> points);
  explicit CloudIndex(const CloudSpan& cloud);

  int size() const { return size_; }
  CloudSpan span() const { return {size_, leaves_.data(), leaf_boxes_.data(), tile_boxes_.data()}; }

  // Lets `change(number, leaf)` move each leaf's points. The order stays, and the boxes follow.
  template <class Change>
  void deform(const Change& change) {
    for (std::size_t leaf = 0; leaf < leaves_.size(); ++leaf) change(leaf, leaves_[leaf]);
    fit_boxes();
  }

 private:
  void fit_boxes();

  int size_ = 0;
  std::vector<Leaf> leaves_;
  std::vector<Boxes> leaf_boxes_;
  std::vector<Boxes> tile_boxes_;
};

PoseRows pose_rows(const Pose& pose);

}  // namespace rigfit
