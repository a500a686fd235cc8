#include "core/prepare/recording.h"

#include "core/base/parallel.h"

namespace rigfit::surface {

Recording read_recording(const Session& session, const SurfaceSettings& settings) {
  std::vector<int> cameras;
  for (int camera = 0; camera < std::ssize(session.cameras); ++camera) {
    if (session.pictures_of(camera)) cameras.push_back(camera);
  }
  if (cameras.empty()) return {prepare_problem(session, settings)};
  const std::vector<std::vector<int>> depth_frames = choose_depth_frames(session, settings);
  std::vector<pictures::Footage> footage(cameras.size());
  std::vector<std::vector<View>> views(cameras.size());
  parallel_for(cameras.size(), [&](std::size_t i) {
    const int camera = cameras[i];
    const auto& depth_of = session.pictures[camera].depth_of;
    footage[i] =
        pictures::read_footage(session, camera, settings.picture_frames,
                               depth_of ? depth_frames[camera] : std::vector<int>(), [&](int frame, const Shot& shot) {
                                 views[i].push_back(reduce_view(session, camera, frame, depth_of(shot), settings));
                               });
  });
  std::vector<View> ready;
  for (std::vector<View>& own : views) std::ranges::move(own, std::back_inserter(ready));
  return {prepare_problem(session, settings, std::move(ready)), std::move(footage)};
}

}  // namespace rigfit::surface
