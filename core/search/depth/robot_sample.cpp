#include "core/search/depth/robot_sample.h"

#include <algorithm>

namespace rigfit::surface {
namespace {

// How many surfels the whole robot would get at each part's density.
constexpr double kToolDensity = 2600;
constexpr double kMovingDensity = 650;
constexpr double kStillDensity = 260;
constexpr double kStill = 0.02;  // metres

bool stands_still(const std::vector<RobotPosture>& postures, std::size_t link, const LinkSurface& surface) {
  const Vector3 corner = surface.bounds.max().cast<double>();
  const std::optional<Pose>& first = postures[0].base_from_link[link];
  return first && std::ranges::all_of(postures, [&](const RobotPosture& posture) {
           const std::optional<Pose>& pose = posture.base_from_link[link];
           return pose && (*pose * corner - *first * corner).norm() < kStill;
         });
}

}  // namespace

std::vector<std::vector<Surfel>> sample_robot(const Problem& problem, std::span<const int> views, const RigState& state,
                                              bool with_tool) {
  std::vector<std::vector<Surfel>> samples(views.size());
  if (!problem.motion.robot) return samples;
  const bool whole_tool_only = problem.on_wrist(problem.views[views[0]].camera);
  std::vector<RobotPosture> postures;
  for (const int view : views) postures.push_back(posture_of(problem, problem.views[view], state));
  const std::vector<LinkSurface>& surfaces = problem.motion.robot->surfaces;
  std::vector<bool> still;
  still.reserve(surfaces.size());
  for (const LinkSurface& surface : surfaces)
    still.push_back(surface.surfels.empty() || stands_still(postures, still.size(), surface));
  const bool robot_moves = std::ranges::count(still, false) > 0;

  for (std::size_t link = 0; link < surfaces.size(); ++link) {
    const bool is_tool = problem.motion.is_tool(int(link));
    if (is_tool ? !with_tool : whole_tool_only) continue;
    const double arm_density = still[link] && robot_moves ? kStillDensity : kMovingDensity;
    const double density = (is_tool ? kToolDensity : arm_density) / problem.motion.robot->area();
    for (std::size_t view = 0; view < views.size(); ++view) {
      if (!postures[view].base_from_link[link]) continue;
      std::vector<Surfel> some = whole_tool_only ? surfaces[link].surfels
                                                 : surfaces[link].thinned(density, double(view) / double(views.size()));
      std::ranges::copy(moved(std::move(some), *postures[view].base_from_link[link]),
                        std::back_inserter(samples[view]));
    }
  }
  return samples;
}

std::vector<Surfel> moved(std::vector<Surfel> surfels, const Pose& pose) {
  const Eigen::Isometry3f transform = pose.cast<float>();
  for (Surfel& surfel : surfels) surfel = {transform * surfel.point, transform.linear() * surfel.normal};
  return surfels;
}

}  // namespace rigfit::surface
