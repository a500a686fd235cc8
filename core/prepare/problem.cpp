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

// A knock shows only between two frames that are read, so the first and the last are among the `wanted` best.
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

void read_views(const Session& session, const SurfaceSettings& settings, std::vector<View>& views) {
  for (const View& view : views) expect_read(session, view.camera, view.frame);
  parallel_for(views.size(), [&](std::size_t index) {
    View& view = views[index];
    view.map = reduce_depth(session.depth[view.camera].read(view.frame), settings.cells_per_view);
    view.points = sample_scene(view.map, settings.points_per_view, settings.max_depth);
  });
}

}  // namespace

bool Problem::is_near(int camera, const std::optional<Pose>& start, const Pose& pose) const {
  constexpr double kSigmas = 1.5;
  if (!start) return false;
  const PoseGap gap = gap_between(*start, pose);
  return gap.distance <= kSigmas * priors(camera).start.distance && gap.angle <= kSigmas * priors(camera).start.angle;
}

std::vector<int> Problem::views_in_time(int camera) const {
  std::vector<int> sorted = views_of[camera];
  std::ranges::sort(sorted, {}, [&](int view) { return views[view].frame; });
  return sorted;
}

int Problem::nearest_view(int camera, const View& view) const {
  return *std::ranges::min_element(views_of[camera], {},
                                   [&](int other) { return std::abs(views[other].frame - view.frame); });
}

RobotPosture Problem::posture(const View& view, double time_offset) const {
  return motion.posture(view.frame, view.delay + time_offset);
}

Pose Problem::base_from_mount(const View& view, const RobotPosture& posture) const {
  return on_wrist(view.camera) ? *posture.base_from_ee : Pose::Identity();
}

Problem prepare_problem(const Session& session, const SurfaceSettings& settings) {
  Problem problem{settings, session.motion, session.cameras};
  problem.views_of.resize(session.cameras.size());
  const std::vector<std::vector<int>> ranked = rank_all_frames(session, settings.frames);
  std::vector<std::size_t> tried(ranked.size());
  for (int round = 0; round < kMaxRounds; ++round) {
    std::vector<View> views;
    for (int camera = 0; camera < int(ranked.size()); ++camera) {
      const std::size_t end =
          std::min(ranked[camera].size(), tried[camera] + settings.frames - problem.views_of[camera].size());
      for (; tried[camera] < end; ++tried[camera]) {
        const int frame = ranked[camera][tried[camera]];
        views.push_back({camera, frame, session.depth[camera].exposures.at(frame)});
      }
    }
    read_views(session, settings, views);
    for (View& view : views) {
      if (view.points.size() < kMinPoints) continue;
      problem.views_of[view.camera].push_back(int(problem.views.size()));
      problem.views.push_back(std::move(view));
    }
  }
  if (problem.views.empty()) refuse_session_without_depth(session);
  return problem;
}

}  // namespace rigfit::surface
