#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/depth/session.h"
#include "core/depth/settings.h"

// How the Chamfer method and its metric take points from a session.
namespace rigfit {

// The frames in which cameras can be compared: those with depth from every camera that has any or, if there are fewer
// than `wanted` of them, from at least two.
std::vector<int> shared_frames(const Session& session, int wanted);

// Where a camera's mount stood; none if the camera has no depth in that frame, or the robot's pose is not known.
std::optional<Pose> base_from_mount(const Session& session, std::size_t camera, int frame);

// In the camera's frame.
std::vector<Eigen::Vector3f> sample_points(const DepthImage& image, const ChamferSampling& sampling);

// How many of a cloud's distances are averaged.
inline int kept_count(int points, double keep) { return std::max(1, int(points * keep)); }

}  // namespace rigfit
