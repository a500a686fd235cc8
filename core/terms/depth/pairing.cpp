#include "core/terms/depth/pairing.h"

#include <algorithm>
#include <array>

#include "core/base/parallel.h"
#include "core/depth/robot_mask.h"
#include "core/fit/rig_blocks.h"

namespace rigfit::surface {
namespace {

// Each view has this many partners of each kind at most, so that the work grows in step with the views.
constexpr std::size_t kPartners = 3;

// For a fixed camera, the tool is thinned to the density that would give the whole robot this many surfels.
constexpr double kToolDensity = 15000;

std::vector<Surfel> scene_points(const Problem& problem, const View& view, const Placement& placement) {
  const RobotMask mask(problem.motion, placement.posture(), placement.base_from_camera(), problem.settings.robot_margin,
                       problem.settings.tool_margin);
  std::vector<Surfel> points = view.points;
  std::erase_if(points, [&](const Surfel& surfel) { return mask.covers(surfel.point); });
  return points;
}

// A wrist camera sees a small patch of what a fixed one does, so its points are matched there and not the reverse.
std::vector<int> targets_of(const Workspace& workspace, const std::vector<int>& cameras, int camera, std::size_t rank) {
  const Problem& problem = workspace.problem();
  const std::vector<int>& own = workspace.views_of(camera);
  std::vector<int> others;
  for (const int other : cameras) {
    if (other != camera && (problem.on_wrist(camera) || !problem.on_wrist(other))) others.push_back(other);
  }
  std::vector<int> targets;
  for (std::size_t i = 0; i < std::min(others.size(), kPartners); ++i) {
    const int other = others[(camera + rank * kPartners + i) % others.size()];
    targets.push_back(workspace.nearest_view(other, own[rank]));
  }
  for (std::size_t i = 1; problem.on_wrist(camera) && i < own.size() && i <= kPartners; ++i) {
    targets.push_back(own[(rank + i) % own.size()]);
  }
  return targets;
}

void pair_with_robot(const Workspace& workspace, const PlacedViews& placed, const std::vector<int>& views,
                     std::vector<Pairing>& pairings) {
  const Problem& problem = workspace.problem();
  const RobotModel& robot = *problem.motion.robot;
  for (int link = 0; link < int(robot.surfaces.size()); ++link) {
    const bool is_tool = problem.motion.is_tool(link);
    // A wrist camera sees only the tool, and only it is near enough to see the tool's detail.
    std::array<std::optional<CloudData>, 2> clouds;
    if (robot.surfaces[link].surfels.empty()) continue;
    for (const int view : views) {
      const bool near = problem.on_wrist(problem.views[view].camera);
      if ((near && !is_tool) || !placed[view].has_link(link)) continue;
      const LinkSurface& surface = robot.surfaces[link];
      if (!clouds[near])
        clouds[near] =
            workspace.add_cloud(near || !is_tool ? surface.surfels : surface.thinned(kToolDensity / robot.area()));
      pairings.push_back({*clouds[near], std::nullopt, link, view});
    }
  }
}

}  // namespace

std::pair<int, int> cameras_of(const Problem& problem, const Pairing& pairing) {
  return {pairing.source ? problem.views[*pairing.source].camera : kRobot, problem.views[pairing.target].camera};
}

PlacedViews::PlacedViews(const Workspace& workspace, const Parameters& parameters)
    : workspace_(workspace),
      parameters_(parameters),
      state_(state_of(problem(), parameters)),
      placements_(problem().views.size()) {
  for (std::size_t index = 0; index < placements_.size(); ++index) {
    const View& view = problem().views[index];
    if (!state_.mount_from_camera[view.camera]) continue;
    placements_[index].emplace(problem().motion, parameters, view.camera, problem().cameras[view.camera].mount,
                               view.frame, view.delay);
  }
}

MatchTerm PlacedViews::term(const Pairing& pairing) const {
  const Placement& target = (*this)[pairing.target];
  const Pose relative =
      pairing.source ? target.camera_from((*this)[*pairing.source]) : target.camera_from_link(pairing.link);
  MatchTerm term = workspace_.term(pairing.cloud, pairing.source, pairing.target, relative, state_);
  if (!pairing.source) term.swell = float(parameters_.values<1>(swell_block(problem().motion, pairing.link))[0]);
  return term;
}

std::vector<Pairing> pair_views(const Workspace& workspace, const Parameters& parameters,
                                const std::vector<bool>& sees_robot) {
  const Problem& problem = workspace.problem();
  const PlacedViews placed(workspace, parameters);
  std::vector<int> cameras;
  std::vector<int> views;
  std::vector<int> robot_views;
  for (int camera = 0; camera < int(problem.cameras.size()); ++camera) {
    const std::vector<int>& own = workspace.views_of(camera);
    if (own.empty() || !parameters.find(pose_block(camera))) continue;
    cameras.push_back(camera);
    views.insert(views.end(), own.begin(), own.end());
    if (sees_robot[camera]) robot_views.insert(robot_views.end(), own.begin(), own.end());
  }
  std::vector<CloudData> scenes(problem.views.size());
  std::vector<Pairing> on_robot;
  parallel_invoke(
      [&] {
        if (problem.motion.robot) pair_with_robot(workspace, placed, robot_views, on_robot);
      },
      [&] {
        parallel_for(views.size(), [&](std::size_t i) {
          scenes[views[i]] = workspace.add_cloud(scene_points(problem, problem.views[views[i]], placed[views[i]]));
        });
      });

  std::vector<Pairing> pairings;
  for (const int camera : cameras) {
    for (std::size_t rank = 0; rank < workspace.views_of(camera).size(); ++rank) {
      const int view = workspace.views_of(camera)[rank];
      for (const int target : targets_of(workspace, cameras, camera, rank))
        pairings.push_back({scenes[view], view, -1, target});
    }
  }
  pairings.insert(pairings.end(), on_robot.begin(), on_robot.end());
  return pairings;
}

}  // namespace rigfit::surface
