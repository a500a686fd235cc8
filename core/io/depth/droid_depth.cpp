#include "core/io/depth/droid_depth.h"

#include "core/io/depth/droid_layouts.h"
#include "core/io/depth/stereo_video.h"

namespace rigfit {
namespace {

constexpr const char* kUnitRemedy =
    "Export it as uint16 millimetres or float metres. OmniWorld's depth, and no other, goes in foundation_stereo/";

std::optional<DepthSource> find_exported_depth(const DroidEpisode& episode, const DroidTrajectory::Camera& camera) {
  std::optional<StoredDepth> stored = find_stored_depth(episode, camera);
  if (!stored) return std::nullopt;
  DepthSource source{.kind = stored->kind, .path = stored->path, .rows = stored->frames};
  source.read = depth_reader(std::move(*stored), episode.intrinsics.of(camera.serial, camera.lens),
                             DepthCheck{droid_bounds(camera.mount), kUnitRemedy});
  return source;
}

}  // namespace

std::optional<DepthSource> find_droid_depth(const DroidEpisode& episode, const DroidTrajectory::Camera& camera) {
  if (auto exported = find_exported_depth(episode, camera)) return exported;
  return find_stereo_video(episode, camera);
}

}  // namespace rigfit
