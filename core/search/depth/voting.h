#pragma once

#include <array>
#include <vector>

#include "core/geometry/pose.h"
#include "core/geometry/surfel.h"

namespace rigfit::surface {

// Finds where a camera may stand, given how it is turned. Each point that it sees votes, with each known point that
// faces the same way, for the position that would bring the two together.
class PositionVote {
 public:
  explicit PositionVote(std::size_t frames) : frames_(frames) {}

  // `seen` is in the camera's frame and `known` in the base frame. Different frames may be set at the same time.
  void set_frame(std::size_t index, std::vector<Surfel> seen, const std::vector<Surfel>& known);

  // The poses with the most votes, best first, within `range` of `centre` along each axis.
  std::vector<Pose> peaks(const Matrix3& base_from_camera, const Vector3& centre, double range, int count) const;

 private:
  struct Frame {
    std::vector<Surfel> seen;
    std::array<std::vector<Eigen::Vector3f>, kDirectionBins> known_facing;
  };
  std::vector<Frame> frames_;
};

// Twelve rotations that are `angle` away from `centre`, spread evenly around it.
std::vector<Matrix3> rotations_around(const Matrix3& centre, double angle);

// Rotations all the way round the vertical, taking in turn each large plane among a camera's points to be level.
std::vector<Matrix3> level_rotations(const std::vector<Surfel>& points);

}  // namespace rigfit::surface
