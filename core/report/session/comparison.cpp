#include "core/report/session/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "core/base/parallel.h"
#include "core/report/session/backdrop.h"
#include "core/report/session/shown_pictures.h"
#include "core/terms/depth/overlap.h"
#include "rigfit/error.h"

namespace rigfit::report {
namespace {

// These bound the time that a report takes and the size of its page, however large the rig.
constexpr int kViews = 24;
constexpr int kVideoViews = 15;  // their depth has to be computed
constexpr int kMostDecoded = 48;
constexpr int kMostFrames = 8;
constexpr int kCells = 400'000;
constexpr int kMostCellsPerView = 40'000;

struct Reduced {
  surface::DepthMap map;
  std::optional<Relief> relief;  // for a camera with no pictures
};

// What the report needs of each frame beyond what the solver does, taken as the frames go by so that each is read once.
class FrameTap {
 public:
  FrameTap(Session& session, int views) : views_(views) {
    for (int camera = 0; camera < int(session.depth.size()); ++camera) {
      DepthStream& stream = session.depth[camera];
      stream.read = [this, camera, read = std::move(stream.read), is_blind = !session.pictures_of(camera)](int frame) {
        DepthImage image = read(frame);
        Reduced reduced{surface::reduce_depth(image, cells()),
                        is_blind ? std::optional(relief_of(image)) : std::nullopt};
        const std::scoped_lock lock(mutex_);
        frames_[{camera, frame}] = std::move(reduced);
        return image;
      };
    }
  }

  int cells() const { return std::min(kCells / views_, kMostCellsPerView); }
  const Reduced& of(const surface::View& view) const { return frames_.at({view.camera, view.frame}); }

 private:
  int views_;
  std::mutex mutex_;
  std::map<std::pair<int, int>, Reduced> frames_;
};

// Cells at an edge are left out, because their mean depth lies between two surfaces.
std::vector<float> shown_depth(const surface::DepthMap& map, double max_depth, int most_cells) {
  std::vector<float> depth(std::size_t(map.width) * map.height);
  std::vector<int> shown;
  for (int cell = 0; cell < int(depth.size()); ++cell) {
    const auto surfel = map.surfel(cell % map.width, cell / map.width);
    if (surfel && surfel->point.z() < max_depth) shown.push_back(cell);
  }
  const std::size_t count = std::min<std::size_t>(shown.size(), most_cells);
  for (std::size_t i = 0; i < count; ++i) {
    const int cell = shown[i * shown.size() / count];
    depth[cell] = map.depth(cell % map.width, cell / map.width);
  }
  return depth;
}

ShownView shown_view(const surface::Problem& problem, const surface::View& view, const FrameTap& tap,
                     const BothSides<surface::RigState>& states, const CameraResult& result) {
  const surface::DepthMap& map = tap.of(view).map;
  ShownView shown{view.camera, view.frame, map.width, map.height, map.lens, {}, is_beyond_bump(result, view.frame),
                  view.camera};
  const std::vector<float> depth = shown_depth(map, problem.settings.max_depth, tap.cells());
  for (const int side : {kBefore, kAfter}) {
    ShownView::Placed& placed = shown.sides[side];
    placed.depth = depth;
    correct_depth(placed.depth, shown.width, shown.lens, states[side].depth[view.camera]);
    placed.posture = posture_of(problem, view, states[side]);
    if (const std::optional<Pose>& mount_from_camera = states[side].mount_from_camera[view.camera]) {
      placed.base_from_camera = problem.base_from_mount(view, placed.posture) * *mount_from_camera;
    }
  }
  return shown;
}

// A video's frame costs the decoding of all since its key frame, which may be hundreds.
void keep_frames_near_key_frames(DepthStream& stream, int frames, int most_decoded) {
  const std::vector<int>& keys = stream.key_frames;
  const int reach = std::max(1, most_decoded / std::clamp(int(keys.size()), 1, frames));
  std::erase_if(stream.exposures, [&](const auto& exposure) {
    const auto next = std::ranges::upper_bound(keys, exposure.first);
    return next != keys.begin() && exposure.first - next[-1] >= reach;
  });
}

ShownPicture picture_of(const ShownView& view, const Relief& relief) {
  const auto placed = [&](int side) {
    return ShownPicture::Placed{view.sides[side].posture, view.sides[side].base_from_camera, relief.lens};
  };
  return {view.camera, view.frame, relief.bitmap, {placed(kBefore), placed(kAfter)}, view.is_beyond_bump, true};
}

template <class Shown>
int most_shared_frame(const std::vector<Shown>& all) {
  const auto merit = [&](const Shown& one) {
    const auto counts = [&](const Shown& other) { return other.frame == one.frame && !other.is_beyond_bump; };
    return std::pair(std::ranges::count_if(all, counts), -one.frame);
  };
  return std::ranges::max_element(all, {}, merit)->frame;
}

void tint_lone_wrist(Comparison& comparison) {
  const int camera = comparison.views[0].camera;
  const bool is_alone =
      std::ranges::count(comparison.views, camera, &ShownView::camera) == std::ssize(comparison.views);
  if (!is_alone || comparison.cameras[camera].camera.mount != Mount::ee) return;
  std::ranges::sort(comparison.views, {}, &ShownView::frame);
  for (ShownView& view : comparison.views) {
    view.tint = int(comparison.tinted_frames.size());
    comparison.tinted_frames.push_back(view.frame);
  }
}

// Chooses how many frames to read of each camera, and from which. Returns how many that makes in all.
int limit_frames(Session& session, SurfaceSettings& settings) {
  const auto has_depth = [](const DepthStream& stream) { return !stream.exposures.empty(); };
  const auto is_video = [](const DepthStream& stream) { return !stream.key_frames.empty(); };
  const int live = std::max(1, int(std::ranges::count_if(session.depth, has_depth)));
  settings.frames =
      std::clamp((std::ranges::any_of(session.depth, is_video) ? kVideoViews : kViews) / live, 1, kMostFrames);
  int views = 0;
  for (DepthStream& stream : session.depth) {
    keep_frames_near_key_frames(stream, settings.frames, kMostDecoded / live);
    views += std::min(settings.frames, int(stream.exposures.size()));
  }
  return views;
}

void add_depth(const surface::Problem& problem, const FrameTap& tap, const Calibration& calibration,
               Comparison& comparison) {
  const BothSides<surface::RigState> states{surface::starting_state(problem),
                                            surface::calibrated_state(problem, calibration)};
  comparison.views.resize(problem.views.size());
  parallel_for(problem.views.size(), [&](std::size_t i) {
    const surface::View& view = problem.views[i];
    comparison.views[i] = shown_view(problem, view, tap, states, comparison.cameras[view.camera]);
  });
  for (std::size_t i = 0; i < problem.views.size(); ++i) {
    if (const auto& relief = tap.of(problem.views[i]).relief)
      comparison.pictures.push_back(picture_of(comparison.views[i], *relief));
  }
  std::ranges::stable_sort(comparison.pictures, {}, &ShownPicture::frame);
  tint_lone_wrist(comparison);
  parallel_for(states.size(), [&](std::size_t side) {
    const surface::OverlapDistances distances(problem, states[side], 1);
    for (int camera = 0; camera < int(problem.cameras.size()); ++camera) {
      comparison.residuals[side].push_back(distances.all_of_camera(camera));
    }
  });
}

}  // namespace

bool Comparison::has_depth(int camera) const { return std::ranges::count(views, camera, &ShownView::camera) > 0; }

Comparison compare(Session session, const Calibration& calibration, SurfaceSettings settings) {
  Comparison comparison{.uuid = calibration.uuid, .motion = session.motion, .max_depth = settings.max_depth};
  for (const Camera& camera : session.cameras) comparison.cameras.push_back(*calibration.find(camera));
  FrameTap tap(session, std::max(limit_frames(session, settings), 1));
  const surface::Problem problem = surface::prepare_problem(session, settings);
  if (!problem.views.empty()) add_depth(problem, tap, calibration, comparison);
  std::ranges::move(shown_pictures(session, comparison, calibration), std::back_inserter(comparison.pictures));
  if (comparison.pictures.empty() && comparison.views.empty()) {
    throw InputError(fmt::format("{} has no frame that can be read", session.uuid), "Download or copy its videos again",
                     ErrorCode::no_frames);
  }
  comparison.main_frame =
      comparison.views.empty() ? most_shared_frame(comparison.pictures) : most_shared_frame(comparison.views);
  return comparison;
}

}  // namespace rigfit::report
