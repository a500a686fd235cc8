#include "core/judge/track.h"

#include <algorithm>

#include "core/depth/robot_mask.h"
#include "core/search/depth/robot_sample.h"

namespace rigfit::surface {
namespace {

constexpr int kSceneStride = 4;
constexpr PoseGap kSceneResolution{0.007, radians(0.6)};
constexpr PoseGap kToolResolution{0.004, radians(180)};  // two fingers say little about a turn
constexpr double kJitter = 0.015;                        // seconds that one exposure may be off its stamp
constexpr std::size_t kMinToolPoints = 50;

// One view by itself can only be the first or the last, and there a moving wrist is as uncertain as its stamp.
PoseGap resolution_of(const Problem& problem, const std::vector<int>& views) {
  PoseGap resolution = kSceneResolution;
  for (const int index : {views.front(), views.back()}) {
    const View& view = problem.views[index];
    const auto mount = [&](double later) { return problem.base_from_mount(view, problem.posture(view, later)); };
    const PoseGap blur = gap_between(mount(0), mount(kJitter));
    resolution = {resolution.distance + blur.distance / 2, resolution.angle + blur.angle / 2};
  }
  return resolution;
}

bool has_same_grip(const Motion& motion, const RobotPosture& a, const RobotPosture& b) {
  constexpr PoseGap kSame{0.0005, radians(0.5)};
  if (a.base_from_link.size() != b.base_from_link.size()) return false;
  for (int link = 0; link < int(a.base_from_link.size()); ++link) {
    if (!motion.is_tool(link)) continue;
    if (!a.base_from_link[link] || !b.base_from_link[link]) return false;
    const PoseGap gap = gap_between(a.base_from_ee->inverse() * *a.base_from_link[link],
                                    b.base_from_ee->inverse() * *b.base_from_link[link]);
    if (gap.distance > kSame.distance || gap.angle > kSame.angle) return false;
  }
  return true;
}

}  // namespace

bool Track::resolves(const Pose& step) const {
  const PoseGap size = gap_between(pose_from_xyz_rpy(pivot), step * pose_from_xyz_rpy(pivot));
  return size.distance > resolution.distance || size.angle > resolution.angle;
}

Track track_in_scene(Workspace& workspace, const JointFit& fit, int camera) {
  const Problem& problem = workspace.problem();
  const bool on_wrist = problem.on_wrist(camera);
  Track track{camera, problem.views_in_time(camera)};
  track.resolution = resolution_of(problem, track.views);
  const std::size_t count = track.views.size();
  Comparer comparer(workspace, fit.state);
  std::vector<std::vector<Surfel>> robots(count);
  if (!on_wrist) robots = sample_robot(problem, track.views, fit.state.time_offsets[camera]);
  for (std::size_t i = 0; i < count; ++i) {
    const int view = track.views[i];
    if (!robots[i].empty()) track.comparisons.push_back(comparer.compare_with_robot(robots[i], view));
    std::vector<int> partners = comparer.partners(view);
    if (on_wrist) {  // it may share little with the fixed cameras, so its own earlier and later views help
      for (const std::size_t third : {1, 2}) partners.push_back(track.views[(i + (third * count + 1) / 3) % count]);
    }
    const Side own = comparer.searched(view);
    for (const int partner : partners) {
      const Side other = comparer.placed(partner);
      const bool other_sees_less = !on_wrist && problem.on_wrist(problem.views[partner].camera);
      track.comparisons.push_back(other_sees_less ? Comparison{fit.scenes[partner], other, own, kSceneStride}
                                                  : Comparison{fit.scenes[view], own, other, kSceneStride});
    }
    track.firsts.push_back(track.comparisons.size());
  }
  return track;
}

Track track_on_tool(Workspace& workspace, const JointFit& fit, int camera) {
  const Problem& problem = workspace.problem();
  Track track{.camera = camera, .resolution = kToolResolution};
  if (!problem.on_wrist(camera) || !problem.motion.robot) return track;
  const std::vector<int> views = problem.views_in_time(camera);
  const Pose& mount = *fit.state.mount_from_camera[camera];
  const RobotPosture first = problem.posture(problem.views[views[0]], fit.state.time_offsets[camera]);
  const double margin = problem.settings.robot_margin;
  const RobotMask mask(problem.motion, first, *first.base_from_ee * mount, 0, margin);
  std::vector<Surfel> tool = problem.views[views[0]].points;
  std::erase_if(tool, [&](const Surfel& surfel) { return !mask.covers(surfel.point); });
  if (tool.size() < kMinToolPoints) return track;

  for (const Surfel& surfel : tool) track.pivot += surfel.point.cast<double>() / double(tool.size());
  const CloudData cloud = workspace.add_cloud(tool);
  for (const int view : views) {
    if (!has_same_grip(problem.motion, first, problem.posture(problem.views[view], fit.state.time_offsets[camera])))
      continue;
    track.views.push_back(view);
    track.comparisons.push_back({cloud, {views[0], mount}, {view, Pose::Identity(), true}});
    track.firsts.push_back(track.comparisons.size());
  }
  return track;
}

}  // namespace rigfit::surface
