#include "core/io/depth/droid_video.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/depth/stereo/stereo.h"
#include "core/io/files.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;
using Recorded = DroidTrajectory::Camera;

std::optional<fs::path> find_video_folder(const fs::path& episode) {
  std::optional<fs::path> folder = episode;
  for (const char* name : {"recordings", "MP4"}) {
    folder = find_entry(*folder, name);
    if (std::error_code error; !folder || !fs::is_directory(*folder, error)) return std::nullopt;
  }
  return folder;
}

bool is_side_by_side(const Video& video) { return video.width() % 2 == 0 && video.width() > 2 * video.height(); }

void expect_pair(const fs::path& file, const Video& video) {
  if (is_side_by_side(video) && video.height() >= stereo::kMinEyeSide) return;
  throw InputError(file,
                   fmt::format("is {}x{}, which is not two pictures side by side of at least {} rows", video.width(),
                               video.height(), stereo::kMinEyeSide),
                   "Download the episode's own <serial>-stereo.mp4");
}

FrameOfRow match_rows(const fs::path& file, const Video& video, const Recorded& camera) {
  const int rows = int(camera.delays.size());
  if (std::optional<FrameOfRow> frames = frames_in_order(video.frames(), rows)) return *frames;
  throw InputError(file, fmt::format("has {} frames, but the trajectory has {} rows", video.frames(), rows),
                   "Use the episode's own video, with one frame for each row, at whatever frame rate");
}

}  // namespace

std::optional<CameraVideo> find_droid_video(const DroidEpisode& episode, const Recorded& camera) {
  const std::optional<fs::path> folder = find_video_folder(episode.folder);
  if (!folder) return std::nullopt;
  // DROID's own converter writes both eyes under the plain name.
  const std::optional<fs::path> named_stereo = find_entry(*folder, camera.serial + "-stereo.mp4");
  const std::optional<fs::path> file = named_stereo ? named_stereo : find_entry(*folder, camera.serial + ".mp4");
  if (!file) return std::nullopt;
  const auto frames = std::make_shared<VideoFrames>(*file);
  const Video& video = frames->video();
  const bool is_pair = named_stereo || is_side_by_side(video);
  if (is_pair) expect_pair(*file, video);
  return CameraVideo{*file, frames, match_rows(*file, video, camera), is_pair,
                     fault_reporter(camera.serial, episode.options)};
}

}  // namespace rigfit
