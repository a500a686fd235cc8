#include "core/io/depth/stereo_video.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/io/depth/camera_faults.h"
#include "core/io/files.h"
#include "core/io/read_faults.h"
#include "core/io/video_frames.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;

constexpr double kZed2Baseline = 0.12;
constexpr double kZedMiniBaseline = 0.063;
constexpr double kNearestToWrist = 0.095;
constexpr double kNearestToExterior = 0.26;
constexpr int kFrameCountSlack = 5;  // or a twentieth of the rows, if that is more

std::optional<fs::path> find_video_folder(const fs::path& episode) {
  std::optional<fs::path> folder = episode;
  for (const char* name : {"recordings", "MP4"}) {
    folder = find_entry(*folder, name);
    if (std::error_code error; !folder || !fs::is_directory(*folder, error)) return std::nullopt;
  }
  return folder;
}

std::shared_ptr<VideoFrames> open_video(const fs::path& file) {
  try {
    return std::make_shared<VideoFrames>(file);
  } catch (const ReadError&) {
    throw;  // it may pass, and then the whole episode is to be had
  } catch (const InputError& error) {
    throw CameraError(error);
  }
}

// A damaged frame is read as a black one, which gives no depth, so that the camera's other frames can stand in for it.
std::function<GreyImage(int)> pair_reader(const std::shared_ptr<VideoFrames>& frames, const fs::path& file,
                                          const std::string& serial, const ReadOptions& options) {
  const std::string fault =
      fmt::format("{}: has damaged frames, which were left out. Download or copy the video again.", file.string());
  return [frames, serial, fault, faults = options.faults, warn = options.warn](int row) {
    if (std::optional<GreyImage> pair = frames->read(row)) return std::move(*pair);
    if (faults->add(serial, fault) && warn) warn(fault);
    const Video& video = frames->video();
    return GreyImage{video.width(), video.height(),
                     std::vector<std::uint8_t>(std::size_t(video.width()) * video.height())};
  };
}

bool is_side_by_side(const Video& video) { return video.width() % 2 == 0 && video.width() > 2 * video.height(); }

void check_fit(const fs::path& file, const Video& video, int rows) {
  if (!is_side_by_side(video) || video.height() < stereo::kMinEyeSide) {
    throw CameraError(file,
                      fmt::format("is {}x{}, which is not two pictures side by side of at least {} rows", video.width(),
                                  video.height(), stereo::kMinEyeSide),
                      "Download the episode's own <serial>-stereo.mp4");
  }
  if (std::abs(video.frames() - (rows - 1)) > std::max(kFrameCountSlack, rows / 20)) {
    throw CameraError(file, fmt::format("has {} frames, but the trajectory has {} rows", video.frames(), rows),
                      "Use the episode's own video, with one frame for each row, at whatever frame rate");
  }
}

GreyImage left_half(const GreyImage& pair) {
  GreyImage left{pair.width / 2, pair.height};
  for (auto row = pair.values.begin(); row != pair.values.end(); row += pair.width) {
    left.values.insert(left.values.end(), row, row + left.width);
  }
  return left;
}

// At 1280 x 720 the two models' fields of view tell them apart. Other modes crop the sensor, so there the mount does.
double stereo_baseline(const Pinhole& lens, int width, Mount mount) {
  const double focal_length = lens.fx * 1280 / width;
  if (focal_length > 500 && focal_length < 560) return kZed2Baseline;
  if (focal_length > 720 && focal_length < 750) return kZedMiniBaseline;
  return mount == Mount::ee ? kZedMiniBaseline : kZed2Baseline;
}

}  // namespace

stereo::Rig droid_stereo_rig(const Pinhole& lens, int width, Mount mount) {
  return {lens, stereo_baseline(lens, width, mount), mount == Mount::ee ? kNearestToWrist : kNearestToExterior};
}

std::optional<DepthSource> find_stereo_video(const DroidEpisode& episode, const DroidTrajectory::Camera& camera) {
  const std::optional<fs::path> folder = find_video_folder(episode.folder);
  if (!folder) return std::nullopt;
  // DROID's own converter writes both eyes under the plain name.
  const std::optional<fs::path> named_stereo = find_entry(*folder, camera.serial + "-stereo.mp4");
  const std::optional<fs::path> file = named_stereo ? named_stereo : find_entry(*folder, camera.serial + ".mp4");
  if (!file) return std::nullopt;
  const auto frames = open_video(*file);
  const Video& video = frames->video();
  if (!named_stereo && !is_side_by_side(video)) return std::nullopt;
  const int rows = int(camera.delays.size());
  check_fit(*file, video, rows);

  const DepthImage eye{video.width() / 2, video.height()};
  const Pinhole lens = episode.intrinsics.of(camera.serial, camera.lens).fitted_to(eye, *file);
  const stereo::Rig rig = droid_stereo_rig(lens, eye.width, camera.mount);
  DepthSource source{.kind = "stereo", .path = *file};
  for (int row = 0; row < std::min(rows, video.frames()); ++row) {
    source.rows.push_back(row);
    if (video.is_key(row)) source.key_frames.push_back(row);
  }
  const auto pair = pair_reader(frames, *file, camera.serial, episode.options);
  source.read = [pair, rig, gpu = episode.options.gpu](int row) { return stereo::compute_depth(pair(row), rig, gpu); };
  source.picture = [pair](int row) { return left_half(pair(row)); };
  source.expect = [frames](int row) { frames->expect(row); };
  return source;
}

}  // namespace rigfit
