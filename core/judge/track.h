#pragma once

#include <vector>

#include "core/search/depth/comparer.h"
#include "core/solve/joint_fit.h"

namespace rigfit::surface {

// Some of one camera's views in the order of time, each with the comparisons that tell where the camera was then.
struct Track {
  int camera = 0;
  std::vector<int> views;
  std::vector<Comparison> comparisons;
  std::vector<std::size_t> firsts{0};  // of each view's comparisons, and then their end

  // A move that this track cannot tell from its own errors, at a point in the camera's frame.
  PoseGap resolution;
  Vector3 pivot = Vector3::Zero();

  bool resolves(const Pose& step) const;
};

// Every view, mostly against what the robot and the other cameras show at the same instant. So an object that was moved
// does not look like a moved camera.
Track track_in_scene(Workspace& workspace, const JointFit& fit, int camera);

// A wrist camera's views of its tool against the first one, wherever the fingers stand as they did then. This needs no
// true model of the tool, and no fitted delay or depth correction can hide a move from it.
Track track_on_tool(Workspace& workspace, const JointFit& fit, int camera);

}  // namespace rigfit::surface
