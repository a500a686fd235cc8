#pragma once

#include <vector>

#include "core/geometry/cloud_layout.h"
#include "core/geometry/pose.h"

namespace rigfit {

// A cloud in k-d order, so that each leaf and each tile is compact, with their bounding boxes. Other clouds are moved
// into its frame to be searched, so it is built only once.
struct CloudIndex {
  CloudIndex() = default;
  explicit CloudIndex(std::vector<Eigen::Vector3f> points);

  Eigen::Vector3f point(int index) const;

  // Brings the boxes up to date after the points have been changed in place.
  void fit_boxes();

  int size = 0;
  std::vector<Leaf> leaves;       // the last is filled up with copies of the last point
  std::vector<Boxes> leaf_boxes;  // one for each tile
  std::vector<Boxes> tile_boxes;  // one for each sixteen tiles
};

PoseRows pose_rows(const Pose& pose);

}  // namespace rigfit
