#include "core/judge/verdict.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/statistics.h"

namespace rigfit::surface {
namespace {

// Counts of the robot's surfels over all of a camera's views.
constexpr double kGlimpse = 100;
constexpr double kFirmlyOnRobot = 3000;

Matrix6 along_mount_axes(const Matrix6& covariance, const Pose& mount_from_camera) {
  const Matrix6 turn = adjoint(Pose(Matrix3(mount_from_camera.linear())));
  return turn * covariance * turn.transpose();
}

// The camera was not found, so all that is known is its stored pose.
void keep_start(const Problem& problem, int camera, CameraResult& result) {
  const char* remedy =
      problem.on_wrist(camera)
          ? "check the stored mount and the depth's unit, and record it turning over a scene with objects"
          : "check the depth's unit, the intrinsics, and that each depth frame goes with its joints; or turn it to the "
            "arm";
  if (!result.camera.start) {
    result.reason = fmt::format("the search did not find it; give a guess, or {}", remedy);
    return;
  }
  const PoseGap error = problem.priors(camera).start;
  result.pose = result.camera.start;
  result.verdict = Verdict::weak;
  result.covariance = Matrix6::Zero();
  result.covariance->diagonal().head<3>().setConstant(error.distance * error.distance);
  result.covariance->diagonal().tail<3>().setConstant(error.angle * error.angle);
  result.reason =
      fmt::format("its depth fits neither the robot nor any other view, so this is the stored pose; {}", remedy);
}

std::string weakest_in_words(const Matrix6& covariance, Mount mount) {
  const PoseGap sigma = sigma_of(covariance);
  const bool shift = sigma.distance / kPromise.distance >= sigma.angle / kPromise.angle;
  const Vector3 way = weakest_direction(covariance.block<3, 3>(shift ? 0 : 3, shift ? 0 : 3)).normalized();
  return fmt::format("{} ({:.2f}, {:.2f}, {:.2f}) in the {} frame", shift ? "along" : "about", way.x(), way.y(),
                     way.z(), mount == Mount::base ? "base" : "ee");
}

// A knock that could not be measured still leaves a camera's first or last view out of line: it matches much less than
// the others, and not just because something is in the way.
std::optional<int> frame_out_of_line(const CameraFit& fit) {
  constexpr double kEnoughSeen = 300;
  constexpr double kOutOfLine = 0.35;  // of the share of points that agree in its better views
  constexpr double kSeenThrough = 0.25;
  const auto part = fit.robot.agreeing >= kFirmlyOnRobot ? &ViewFit::robot : &ViewFit::scene;
  std::vector<ViewFit> views = fit.views;
  std::erase_if(views, [&](const ViewFit& view) { return (view.*part).seen < kEnoughSeen; });
  if (views.empty()) return std::nullopt;
  std::vector<double> shares(views.size());
  std::ranges::transform(views, shares.begin(), [&](const ViewFit& view) { return (view.*part).agreeing_share(); });
  for (const ViewFit& end : {views.front(), views.back()}) {
    const Agreement& found = end.*part;
    if (found.agreeing_share() < kOutOfLine * quantile(shares, 0.75) && found.conflict_share() > kSeenThrough)
      return end.frame;
  }
  return std::nullopt;
}

// A camera that is firmly on the robot is not blamed for what other cameras, or a changing scene, get wrong. One that
// only glimpses the robot is judged by the scene, unless the glimpse is far off: thin fingers are often seen through.
double conflict_share(const CameraFit& fit) {
  constexpr double kFarOff = 0.35;
  if (fit.arm.agreeing >= kFirmlyOnRobot) return fit.arm.conflict_share();  // the tool may be another one
  if (fit.robot.agreeing >= kFirmlyOnRobot || fit.scene.seen < kGlimpse) return fit.robot.conflict_share();
  const bool glimpse_is_off = fit.robot.seen >= kGlimpse && fit.robot.conflict_share() > kFarOff;
  return std::max(fit.scene.conflict_share(), glimpse_is_off ? fit.robot.conflict_share() : 0);
}

// Why the camera cannot be promised, if it cannot.
std::optional<std::string> doubt(const Problem& problem, const Sighting& sighting, const CameraFit& fit,
                                 const CameraResult& result) {
  const SurfaceSettings& settings = problem.settings;
  const char* remedy = "record the wrist turning about several axes, over a scene with objects";
  if (result.camera.mount == Mount::base) {
    remedy =
        !problem.motion.robot || problem.motion.robot->area() == 0
            ? "give a URDF with the robot's shapes, or have a turning wrist camera see the same objects"
        : fit.robot.agreeing < kGlimpse
            ? "it does not find the robot: check the joints, their timing and the depth's unit, or turn it to the arm"
            : "record with more of the arm in its view, in several poses";
  }
  const std::string weakest = weakest_in_words(*result.covariance, result.camera.mount);
  if (fit.keeps_start) {
    return fmt::format("nothing that it sees constrains it {}, so there it keeps its start; {}", weakest, remedy);
  }
  const PoseGap sigma = sigma_of(*result.covariance);
  if (fit.hidden_error.distance > sigma.distance / std::numbers::sqrt2) {
    remedy = "the arm's links lie millimetres from their model: check it and the joint values, and uncover the arm";
  }
  if (!(settings.promise_sigmas * sigma.distance <= kPromise.distance &&
        settings.promise_sigmas * sigma.angle <= kPromise.angle)) {
    return fmt::format("it is pinned down only to {:.1f} mm and {:.2f} degrees, least {}; {}", 1000 * sigma.distance,
                       degrees(sigma.angle), weakest, remedy);
  }
  if (sighting.rival) {
    const PoseGap gap = gap_between(*result.pose, *sighting.rival);
    return fmt::format("another pose, {:.0f} mm and {:.1f} degrees away, fits about as well; {}", 1000 * gap.distance,
                       degrees(gap.angle), remedy);
  }
  if (!fit.settled) return fmt::format("the fit was still moving it when it stopped; {}", remedy);
  return std::nullopt;
}

std::optional<std::string> contradiction(const SurfaceSettings& settings, const CameraFit& fit) {
  constexpr double kMaxSurprise = 4;
  if (const auto frame = frame_out_of_line(fit)) {
    return fmt::format(
        "frame {} does not fit the pose that others do, so the camera may have been moved; calibrate "
        "the frames before and after that apart",
        *frame);
  }
  if (const double share = conflict_share(fit); share > settings.max_conflict) {
    return fmt::format(
        "it sees through {:.0f}% of what should be in front of it; check the robot's model, the depth's "
        "unit and the intrinsics, and that nothing was moved",
        100 * share);
  }
  if (fit.depth_surprise > kMaxSurprise) {
    return "it fits only with a depth correction far beyond the usual; check its focal length, and the depth's unit or "
           "stereo baseline";
  }
  return std::nullopt;
}

}  // namespace

Judgement judge_camera(const Problem& problem, int camera, const Sighting& sighting, const JointFit& fit) {
  constexpr PoseGap kRoughly{0.03, radians(3)};
  constexpr double kRefuted = 0.5;  // a share of conflicts that leaves nothing to be said for a pose
  CameraResult result{.camera = problem.cameras[camera]};
  for (const int view : problem.views_in_time(camera)) result.frames.push_back(problem.views[view].frame);
  if (result.frames.empty()) {
    result.reason =
        "it has no valid depth; check that its files are there, under its name or serial, and are not empty";
    return {result};
  }
  const CameraFit& own = fit.cameras[camera];
  const std::optional<Pose>& pose = fit.state.mount_from_camera[camera];
  if (!pose || conflict_share(own) > kRefuted) {
    keep_start(problem, camera, result);
    return {.result = result, .contradicted = pose.has_value()};
  }
  result.pose = pose;
  result.covariance = along_mount_axes(own.covariance, *pose);
  if (problem.motion.timed) result.time_offset = fit.state.time_offsets[camera];
  result.depth_correction = fit.state.depth[camera];
  result.verdict = Verdict::weak;
  if (const auto reason = contradiction(problem.settings, own)) {
    result.reason = *reason;
    // The fit's own figure assumes what the data denies, and the start may be nearer the truth.
    widen(*result.covariance, kRoughly);
    if (result.camera.start) widen(*result.covariance, gap_between(*result.camera.start, *pose));
    return {.result = result, .fitted = true, .contradicted = true};
  }
  const std::optional<std::string> reason = doubt(problem, sighting, own, result);
  if (!reason) result.verdict = Verdict::good;
  result.reason = reason.value_or(fmt::format(
      "it agrees with {} over {} frames",
      own.robot.agreeing >= kGlimpse ? "the robot's surface" : "the other views of the scene", result.frames.size()));
  if (sighting.rival) widen(*result.covariance, gap_between(*pose, *sighting.rival));
  const PoseGap sigma = sigma_of(*result.covariance);
  return {
      .result = result, .fitted = true, .located = sigma.distance < kRoughly.distance && sigma.angle < kRoughly.angle};
}

}  // namespace rigfit::surface
