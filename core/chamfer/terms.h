#pragma once

#include <cmath>

#include "core/base/lanes.h"
#include "core/chamfer/layout.h"

// The arithmetic of one point, one search and one camera, for the CPU and the CUDA kernels alike.
namespace rigfit::chamfer {

using lanes::larger;
using lanes::magnitude;

#include "core/geometry/robust_loss-inl.h"

// Tukey's weight ends at this multiple of the cut, where it encloses as much as the hard cut does.
constexpr float kSoftReach = 15.0F / 8;

// The largest of the kept squared distances, and the share of those equal to it that still fits in.
struct Cut {
  float square, share;
};

// Only distances within this have any weight. It is never zero.
RIGFIT_POINT float squared_reach(const Cut& cut, const Trimming& trimming) {
  return (trimming.soft ? kSoftReach * kSoftReach * cut.square : cut.square) + 1e-18F;
}

RIGFIT_POINT float trim_weight(float square, const Cut& cut, const Trimming& trimming) {
  if (!trimming.soft) return square < cut.square ? 1 : square == cut.square ? cut.share : 0;
  const float root = tukey_root_weight(square, squared_reach(cut, trimming));
  return root * root;
}

RIGFIT_POINT Point corrected(const Point& measured, const CameraState& camera) {
  return measured * (1 + camera.scale + camera.offset / measured.z);
}

RIGFIT_POINT void correct_leaf(const Leaf& measured, const CameraState& camera, Leaf& leaf) {
  for (int slot = 0; slot < kFanOut; ++slot) leaf.set(slot, corrected(measured.at(slot), camera));
}

RIGFIT_POINT PoseRows target_from_source(const Search& search, const CameraState& source, const CameraState& target) {
  const auto& mounts = search.target_mount_from_source_mount.m;
  PoseRows pose{};
  for (int column = 0; column < 4; ++column) {
    for (int k = 0; k < 3; ++k) {
      float in_mount = column == 3 ? mounts[k][3] - target.translation[k] : 0;
      for (int j = 0; j < 3; ++j) {
        in_mount += mounts[k][j] * (column == 3 ? source.translation[j] : source.rotation[j][column]);
      }
      for (int row = 0; row < 3; ++row) pose.m[row][column] += target.rotation[k][row] * in_mount;
    }
  }
  return pose;
}

// A loss with its gradient for one camera: by a shift and a turn in the camera's own frame, and by its correction.
struct Pull {
  float loss;
  Point force, torque;
  float scale, offset;

  RIGFIT_POINT void add(const Pull& other, float times = 1) {
    loss += other.loss * times;
    force = force + other.force * times;
    torque = torque + other.torque * times;
    scale += other.scale * times;
    offset += other.offset * times;
  }
};

// Over the matches of a search. Force and torque are summed for the target alone: the source feels their opposite.
struct SearchSums {
  float weight;
  Pull source, target;
};

// One side of a search. `measured` is null where the points are not corrected.
struct Side {
  const Leaf* points;
  const Leaf* measured;
};

RIGFIT_POINT void add_correction(const Point& measured, const Point& force, Pull& pull) {
  pull.scale += dot(force, measured);
  pull.offset += dot(force, measured) / measured.z;
}

RIGFIT_POINT void add_match(const Side& source, int from, const Side& target, int to, const PoseRows& pose,
                            float weight, float huber, SearchSums& sums) {
  const Point nearest = point_at(target.points, to);
  const Point apart = nearest - pose * point_at(source.points, from);
  const float distance = sqrtf(dot(apart, apart));
  sums.weight += weight;
  if (distance == 0) return;  // where the distance has no gradient, and cdist gives zero
  // Huber's loss over its knee, so that it stays a distance.
  const Point force = apart * (weight * (huber > 0 ? huber_weight(distance, huber) / huber : 1 / distance));
  sums.source.loss += weight * (distance < huber ? distance * distance / (2 * huber) : distance - huber / 2);
  sums.target.force = sums.target.force + force;
  sums.target.torque = sums.target.torque + cross(nearest, force);
  if (source.measured) add_correction(point_at(source.measured, from), pose.unrotate(force * -1), sums.source);
  if (target.measured) add_correction(point_at(target.measured, to), force, sums.target);
}

// Turns the sums into each camera's share of the loss.
RIGFIT_POINT SearchSums settle(SearchSums sums, const PoseRows& pose, const Search& search) {
  const Point origin = pose * Point{};
  sums.source.force = pose.unrotate(sums.target.force * -1);
  sums.source.torque = pose.unrotate(cross(origin, sums.target.force) - sums.target.torque);
  SearchSums shares{};
  shares.source.add(sums.source, search.weight / sums.weight);
  shares.target.add(sums.target, search.weight / sums.weight);
  return shares;
}

// A torque t is the gradient R [t]x / 2 of the rotation R.
RIGFIT_POINT CameraLoss camera_loss(const CameraState& camera, const Pull& pull) {
  CameraLoss result{.gradient = {.scale = pull.scale, .offset = pull.offset}, .loss = pull.loss};
  for (int row = 0; row < 3; ++row) {
    const Point axis{camera.rotation[row][0], camera.rotation[row][1], camera.rotation[row][2]};
    const Point turn = cross(axis, pull.torque) * 0.5F;
    result.gradient.rotation[row][0] = turn.x;
    result.gradient.rotation[row][1] = turn.y;
    result.gradient.rotation[row][2] = turn.z;
    result.gradient.translation[row] = dot(axis, pull.force);
  }
  return result;
}

}  // namespace rigfit::chamfer
