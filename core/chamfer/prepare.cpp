#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/evenly_spaced.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/chamfer/problem.h"
#include "core/depth/frame_choice.h"
#include "core/depth/robot_mask.h"
#include "core/depth/sampled_views.h"
#include "rigfit/error.h"

namespace rigfit::chamfer {
namespace {

constexpr double kMostMatches = 50e6;  // each takes up to 16 bytes

void refuse_if_too_large(std::size_t cameras, std::size_t frames, int points_per_view) {
  const double matches = double(cameras) * double(cameras - 1) * double(frames) * points_per_view;
  if (matches <= kMostMatches) return;
  throw InputError(
      fmt::format("{} cameras, {} frames and {} points a view make up to {:.0f} million matches a step, and "
                  "the chamfer method takes at most {:.0f} million",
                  cameras, frames, points_per_view, matches / 1e6, kMostMatches / 1e6),
      "Lower chamfer.frames or chamfer.points_per_view");
}

std::vector<int> choose_frames(const Session& session, const ChamferSettings& settings) {
  const int count = settings.sampling.frames;
  const std::vector<int> candidates = shared_frames(session, count);
  if (!settings.frames_by_pose_variety) return evenly_spaced(candidates, count);
  std::vector<int> frames = frames_by_pose_variety(session.motion, candidates, count);
  std::ranges::sort(frames);
  return frames;
}

// Only a wrist camera's start is near enough to say which of its points lie on the tool.
RobotMask tool_mask(const Session& session, const Problem::View& view, double margin) {
  const Motion& motion = session.motion;
  RobotPosture posture = motion.posture(view.frame);
  bool has_tool = false;
  for (int link = 0; link < std::ssize(posture.base_from_link); ++link) {
    if (!motion.is_tool(link)) posture.base_from_link[link].reset();
    has_tool = has_tool || (posture.base_from_link[link] && !motion.robot->surfaces[link].bounds.isEmpty());
  }
  if (!has_tool) {
    throw InputError(
        session.depth[view.camera].label + ": chamfer.mask_gripper is on, but the session has no model of a tool",
        "Give a URDF with the tool and the joints of each frame, or turn that setting off");
  }
  return {motion, posture, view.base_from_mount * *session.cameras[view.camera].start, margin, margin};
}

// No depth and no setting can mend this, so it has a message of its own.
void refuse_unless_two_start(const Session& session) {
  const auto started =
      std::ranges::count_if(session.cameras, [](const Camera& camera) { return camera.start.has_value(); });
  if (started >= 2) return;
  throw InputError(
      fmt::format("the chamfer method needs two cameras with a stored pose, and this session has {}", started),
      "Use --method surface, which also compares each camera with the robot and with itself");
}

// Says why, where the method would have nothing to compare.
void refuse_unless_paired(const Session& session, const Problem& problem, double max_depth) {
  std::map<int, int> views_in_frame;
  for (const Problem::View& view : problem.views) {
    if (view.cloud.size() > 0 && ++views_in_frame[view.frame] == 2) return;
  }
  std::vector<std::string> labels(session.depth.size());
  std::ranges::transform(session.depth, labels.begin(), &DepthStream::label);
  throw InputError(
      fmt::format("{}: the chamfer method found no frame in which two cameras, each with a stored pose, have "
                  "valid depth nearer than {} m",
                  fmt::join(labels, ", "), max_depth),
      "Use --method surface, or check the depth, its unit and chamfer.max_depth_m");
}

std::vector<Eigen::Vector3f> points_of(const Session& session, const Problem::View& view, const DepthImage& image,
                                       const Settings& settings) {
  std::vector<Eigen::Vector3f> points = sample_points(image, settings.chamfer.sampling);
  if (settings.chamfer.mask_gripper && session.cameras[view.camera].mount == Mount::ee) {
    const RobotMask mask = tool_mask(session, view, settings.surface.tool_margin);
    std::erase_if(points, [&](const Eigen::Vector3f& point) { return mask.covers(point); });
  }
  if (std::ssize(points) > settings.chamfer.points_per_view) {
    Random(view.frame * session.cameras.size() + view.camera).shuffle(points);
    points.resize(settings.chamfer.points_per_view);
  }
  return points;
}

}  // namespace

Problem prepare_problem(const Session& session, const Settings& settings) {
  refuse_unless_two_start(session);
  const std::vector<int> frames = choose_frames(session, settings.chamfer);
  refuse_if_too_large(session.cameras.size(), frames.size(), settings.chamfer.points_per_view);
  Problem problem{.cameras = session.cameras};
  for (const int frame : frames) {
    for (int camera = 0; camera < std::ssize(session.cameras); ++camera) {
      const std::optional<Pose> mount = base_from_mount(session, camera, frame);
      if (mount && session.cameras[camera].start) problem.views.push_back({camera, frame, *mount});
    }
  }
  for (const Problem::View& view : problem.views) expect_read(session, view.camera, view.frame);
  parallel_for(problem.views.size(), [&](std::size_t index) {
    Problem::View& view = problem.views[index];
    const DepthImage image = session.depth[view.camera].read(view.frame);
    view.cloud = CloudIndex(points_of(session, view, image, settings));
    view.lens = {image.lens, image.width, image.height};
  });
  refuse_unless_paired(session, problem, settings.chamfer.sampling.max_depth);
  return problem;
}

}  // namespace rigfit::chamfer
