#include "core/depth/surface/pairing.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "core/base/parallel.h"
#include "core/depth/robot_mask.h"

namespace rigfit::surface {
namespace {

// Each view has this many partners of each kind at most, so that the work grows in step with the views.
constexpr std::size_t kPartners = 3;

// For a fixed camera, the tool is thinned to the density that would give the whole robot this many surfels.
constexpr double kToolDensity = 15000;

std::vector<Surfel> scene_points(const Problem& problem, const View& view, const Placement& placement) {
  const RobotMask mask(problem.motion, placement.posture, placement.base_from_camera, problem.settings.robot_margin,
                       problem.settings.tool_margin);
  std::vector<Surfel> points = view.points;
  std::erase_if(points, [&](const Surfel& surfel) { return mask.covers(surfel.point); });
  return points;
}

// A wrist camera sees a small patch of what a fixed one does, so its points are matched there and not the reverse.
std::vector<int> targets_of(const Problem& problem, const RigState& state, int camera, std::size_t rank) {
  const std::vector<int>& own = problem.views_of[camera];
  std::vector<int> others;
  for (int other = 0; other < int(problem.cameras.size()); ++other) {
    if (other != camera && state.mount_from_camera[other] && (problem.on_wrist(camera) || !problem.on_wrist(other))) {
      others.push_back(other);
    }
  }
  std::vector<int> targets;
  for (std::size_t i = 0; i < std::min(others.size(), kPartners); ++i) {
    const int other = others[(camera + rank * kPartners + i) % others.size()];
    targets.push_back(problem.nearest_view(other, problem.views[own[rank]]));
  }
  for (std::size_t i = 1; problem.on_wrist(camera) && i < own.size() && i <= kPartners; ++i) {
    targets.push_back(own[(rank + i) % own.size()]);
  }
  return targets;
}

void pair_with_robot(Workspace& workspace, const std::vector<Placement>& placements,
                     const std::vector<bool>& sees_robot, std::vector<Pairing>& pairings) {
  const Problem& problem = workspace.problem();
  const RobotModel& robot = *problem.motion.robot;
  for (int link = 0; link < int(robot.surfaces.size()); ++link) {
    const bool is_tool = problem.motion.is_tool(link);
    // A wrist camera sees only the tool, and only it is near enough to see the tool's detail.
    std::array<std::optional<CloudData>, 2> clouds;
    if (robot.surfaces[link].surfels.empty()) continue;
    for (const int view : problem.views_of | std::views::join) {
      const bool near = problem.on_wrist(problem.views[view].camera);
      if (!sees_robot[problem.views[view].camera] || (near && !is_tool)) continue;
      const auto& links = placements[view].posture.base_from_link;
      if (links.empty() || !links[link]) continue;
      const LinkSurface& surface = robot.surfaces[link];
      if (!clouds[near])
        clouds[near] =
            workspace.add_cloud(near || !is_tool ? surface.surfels : surface.thinned(kToolDensity / robot.area()));
      pairings.push_back({*clouds[near], std::nullopt, link, view});
    }
  }
}

}  // namespace

std::vector<Pairing> pair_views(Workspace& workspace, const RigState& state, const std::vector<bool>& sees_robot) {
  const Problem& problem = workspace.problem();
  const std::vector<Placement> placements = place_views(problem, state);
  std::vector<CloudData> scenes(problem.views.size());
  std::vector<Pairing> on_robot;
  parallel_invoke(
      [&] {
        if (problem.motion.robot) pair_with_robot(workspace, placements, sees_robot, on_robot);
      },
      [&] {
        parallel_for(scenes.size(), [&](std::size_t view) {
          scenes[view] = workspace.add_cloud(scene_points(problem, problem.views[view], placements[view]));
        });
      });

  std::vector<Pairing> pairings;
  for (int camera = 0; camera < int(problem.cameras.size()); ++camera) {
    for (std::size_t rank = 0; state.mount_from_camera[camera] && rank < problem.views_of[camera].size(); ++rank) {
      const int view = problem.views_of[camera][rank];
      for (const int target : targets_of(problem, state, camera, rank))
        pairings.push_back({scenes[view], view, -1, target});
    }
  }
  pairings.insert(pairings.end(), on_robot.begin(), on_robot.end());
  return pairings;
}

std::vector<Placement> place_views(const Problem& problem, const RigState& state, double later) {
  std::vector<Placement> placements(problem.views.size());
  for (std::size_t index = 0; index < placements.size(); ++index) {
    const View& view = problem.views[index];
    const std::optional<Pose>& mount_from_camera = state.mount_from_camera[view.camera];
    if (!mount_from_camera) continue;
    Placement& placement = placements[index];
    placement.posture = problem.posture(view, state.time_offset + later);
    placement.base_from_camera = problem.base_from_mount(view, placement.posture) * *mount_from_camera;
  }
  return placements;
}

Pose target_from_source(const Pairing& pairing, const std::vector<Placement>& placements) {
  const Placement& target = placements[pairing.target];
  return target.base_from_camera.inverse() *
         (pairing.source ? placements[*pairing.source].base_from_camera : *target.posture.base_from_link[pairing.link]);
}

}  // namespace rigfit::surface
