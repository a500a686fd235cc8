#pragma once

#include <vector>

#include "core/depth/surface/problem.h"

namespace rigfit::surface {

// The joint fit's unknowns as one vector of steps: every camera's pose, every camera's depth correction, the time
// offset, the swell of the arm and of the tool, and a small rigid offset for each part of the robot. A part is a link,
// or the whole tool.
class Unknowns {
 public:
  // `starts` are the means of the poses' priors. Where there is none, the pose in `state` stands in.
  Unknowns(const Problem& problem, RigState state, const std::vector<std::optional<Pose>>& starts);

  const RigState& state() const { return state_; }
  int size() const { return int(prior_weights_.size()); }
  int pose_count() const { return 6 * cameras(); }

  static int pose_index(int camera) { return 6 * camera; }
  int depth_index(int camera) const { return pose_count() + kDepthTerms * camera; }
  int time_index() const { return depth_index(cameras()); }
  int swell_index(int link) const { return time_index() + 1 + int(problem_.motion.is_tool(link)); }
  int part_index(int link) const { return parts_index() + 6 * part_of_[link]; }

  // Where each part of the arm has its shift.
  std::vector<int> arm_shift_indices() const;

  double swell(int link) const { return swells_[int(problem_.motion.is_tool(link))]; }

  // The frame in which a link's part is offset, and that offset.
  Pose base_from_part(int link, const RobotPosture& posture) const;
  const Pose& part_offset(int link) const { return parts_[part_of_[link]].offset; }

  // One over each prior's variance, and how far each unknown is from its prior's mean.
  const Eigen::VectorXd& prior_weights() const { return prior_weights_; }
  Eigen::VectorXd deviation() const;

  void apply(const Eigen::VectorXd& step);

 private:
  struct Part {
    int link = 0;
    Pose link_from_part = Pose::Identity();
    Pose offset = Pose::Identity();
  };

  int cameras() const { return int(problem_.cameras.size()); }
  int parts_index() const { return time_index() + 3; }
  void find_parts();
  void weigh_parts();

  const Problem& problem_;
  RigState state_;
  std::vector<Pose> starts_;
  Eigen::Vector2d swells_ = Eigen::Vector2d::Zero();
  std::vector<Part> parts_;
  std::vector<int> part_of_;  // for each link that has a surface
  Eigen::VectorXd prior_weights_;
};

}  // namespace rigfit::surface
