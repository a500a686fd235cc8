#include "core/prepare/problem.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/depth/calibration.h"
#include "core/depth/frame_choice.h"
#include "core/prepare/sampling.h"

namespace rigfit::surface {
namespace {

constexpr std::size_t kMinPoints = 30;  // a frame with fewer is blank
constexpr int kMaxRounds = 4;           // of choosing other frames in place of blank ones

// Frames that all cameras share come first, so that views of one instant can be compared.
std::vector<int> ranked_frames(const Session& session, const DepthStream& stream, int count) {
  std::vector<int> shared;
  std::vector<int> own;
  for (const auto& [frame, delay] : stream.exposures) {
    const bool everywhere = std::ranges::all_of(session.depth, [&](const DepthStream& other) {
      return other.exposures.empty() || other.exposures.contains(frame);
    });
    (everywhere ? shared : own).push_back(frame);
  }
  std::vector<int> ranked = frames_by_pose_variety(session.motion, shared, count);
  for (const int frame : frames_by_pose_variety(session.motion, own, count - int(ranked.size())))
    ranked.push_back(frame);
  return with_key_frames(session, ranked, count / kMaxRounds);
}

// A bump shows only between two frames that are read, so the first and the last are among the `wanted` best.
void include_ends(const DepthStream& stream, std::size_t wanted, std::vector<int>& ranked) {
  constexpr std::size_t kFewest = 4;  // fewer frames are all needed for their variety
  if (wanted < kFewest || ranked.size() <= wanted) return;
  const std::array ends{stream.exposures.begin()->first, stream.exposures.rbegin()->first};
  const auto is_end = [&](int frame) { return std::ranges::count(ends, frame) > 0; };
  const std::ptrdiff_t place = std::ptrdiff_t(wanted) - 2;
  ranked.erase(std::remove_if(ranked.begin() + place, ranked.end(), is_end), ranked.end());
  for (const int end : ends) {
    if (std::ranges::count(ranked, end) == 0) ranked.insert(ranked.begin() + place, end);
  }
}

std::vector<std::vector<int>> rank_all_frames(const Session& session, int wanted) {
  std::vector<std::vector<int>> ranked(session.depth.size());
  const auto same_frames = [](const DepthStream& a, const DepthStream& b) {
    return std::ranges::equal(a.exposures, b.exposures,
                              [](const auto& x, const auto& y) { return x.first == y.first; });
  };
  for (std::size_t camera = 0; camera < ranked.size(); ++camera) {
    const bool as_before = camera > 0 && same_frames(session.depth[camera], session.depth[camera - 1]);
    ranked[camera] =
        as_before ? ranked[camera - 1] : ranked_frames(session, session.depth[camera], kMaxRounds * wanted);
    include_ends(session.depth[camera], wanted, ranked[camera]);
  }
  return ranked;
}

// `views` name their cameras and frames.
void read_views(const Session& session, const SurfaceSettings& settings, std::vector<View>& ready,
                std::vector<View>& views) {
  std::vector<View*> unread;
  for (View& view : views) {
    const auto same = std::ranges::find_if(
        ready, [&](const View& other) { return other.camera == view.camera && other.frame == view.frame; });
    if (same != ready.end()) {
      view = std::move(*same);
    } else {
      expect_read(session, view.camera, view.frame);
      unread.push_back(&view);
    }
  }
  parallel_for(unread.size(), [&](std::size_t index) {
    View& view = *unread[index];
    view = reduce_view(session, view.camera, view.frame, session.depth[view.camera].read(view.frame), settings);
  });
}

}  // namespace

bool Problem::is_near(int camera, const std::optional<Pose>& start, const Pose& pose) const {
  constexpr double kSigmas = 1.5;
  if (!start) return false;
  const PoseGap gap = gap_between(*start, pose);
  return gap.distance <= kSigmas * priors(camera).start.distance && gap.angle <= kSigmas * priors(camera).start.angle;
}

std::optional<CameraLens> Problem::depth_lens(int camera) const {
  return views_of[camera].empty() ? std::nullopt : std::optional(views[views_of[camera][0]].lens);
}

RobotPosture Problem::posture(const View& view, double time_offset) const {
  return motion.posture(view.frame, view.delay + time_offset);
}

Pose Problem::base_from_mount(const View& view, const RobotPosture& posture) const {
  return on_wrist(view.camera) ? *posture.base_from_ee : Pose::Identity();
}

std::vector<std::vector<int>> choose_depth_frames(const Session& session, const SurfaceSettings& settings) {
  std::vector<std::vector<int>> chosen = rank_all_frames(session, settings.frames);
  for (std::vector<int>& frames : chosen) frames.resize(std::min<std::size_t>(frames.size(), settings.frames));
  return chosen;
}

View reduce_view(const Session& session, int camera, int frame, const DepthImage& image,
                 const SurfaceSettings& settings) {
  View view{camera, frame, session.depth[camera].exposures.at(frame), reduce_depth(image, settings.cells_per_view)};
  const bool on_wrist = session.cameras[camera].mount == Mount::ee;
  view.points = sample_scene(view.map, settings.points_per_view,
                             on_wrist ? std::min(settings.max_depth, near_range(view.map)) : settings.max_depth);
  view.lens = {image.lens, image.width, image.height};
  return view;
}

Problem prepare_problem(const Session& session, const SurfaceSettings& settings, std::vector<View> ready) {
  Problem problem{settings, session.motion, session.cameras};
  problem.views_of.resize(session.cameras.size());
  const std::vector<std::vector<int>> ranked = rank_all_frames(session, settings.frames);
  std::vector<std::size_t> tried(ranked.size());
  for (int round = 0; round < kMaxRounds; ++round) {
    std::vector<View> views;
    for (int camera = 0; camera < int(ranked.size()); ++camera) {
      const std::size_t end =
          std::min(ranked[camera].size(), tried[camera] + settings.frames - problem.views_of[camera].size());
      for (; tried[camera] < end; ++tried[camera]) views.push_back({camera, ranked[camera][tried[camera]]});
    }
    read_views(session, settings, ready, views);
    for (View& view : views) {
      if (view.points.size() < kMinPoints) continue;
      problem.views_of[view.camera].push_back(int(problem.views.size()));
      problem.views.push_back(std::move(view));
    }
  }
  bool has_pictures = false;
  for (std::size_t camera = 0; camera < session.cameras.size(); ++camera) {
    const PictureStream* pictures = session.pictures_of(camera);
    problem.depth_from_pairs.push_back(pictures && pictures->depth_of);
    has_pictures = has_pictures || pictures;
  }
  if (problem.views.empty() && !has_pictures) refuse_session_without_depth(session);
  return problem;
}

}  // namespace rigfit::surface
