#pragma once

#include <vector>

#include "core/terms/depth/workspace.h"

namespace rigfit::surface {

// A view, or the robot's model.
struct Side {
  std::optional<int> view;
  Pose base_from_side = Pose::Identity();  // if it is searched for, its mount's pose
  bool searched = false;
};

// A cloud and a view to compare, of which one or both move with the pose that is being searched for.
struct Comparison {
  CloudData cloud;
  Side source;
  Side target;
  int block_stride = 1;
};

// Sets up light comparisons of views with one another and with the robot.
class Comparer {
 public:
  // `known` has poses only for the cameras that others may be compared with.
  Comparer(const Workspace& workspace, RigState known)
      : workspace_(workspace), problem_(workspace.problem()), known_(std::move(known)) {}

  const RigState& known() const { return known_; }
  const Workspace& workspace() const { return workspace_; }

  // A few other known cameras' views at about the same time.
  std::vector<int> partners(int view) const;

  Side searched(int view) const;
  Side placed(int view) const;

  // A few hundred of a view's points.
  CloudData light_cloud(int view) const;
  Comparison compare_with_robot(const std::vector<Surfel>& in_base_frame, int view) const;

 private:
  const Workspace& workspace_;
  const Problem& problem_;
  RigState known_;
};

}  // namespace rigfit::surface
