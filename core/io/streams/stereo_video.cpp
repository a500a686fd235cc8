#include "core/io/streams/stereo_video.h"

#include "core/io/planes.h"

namespace rigfit {
namespace {

constexpr double kZed2Baseline = 0.12;
constexpr double kZedMiniBaseline = 0.063;
constexpr double kNearestToWrist = 0.095;
constexpr double kNearestToExterior = 0.26;
constexpr int kMaxEyeWidth = 4096;

// At 1280 x 720 the two models' fields of view tell them apart. Other modes crop the sensor, so there the mount does.
double stereo_baseline(const Pinhole& lens, int width, Mount mount) {
  const double focal_length = lens.fx * 1280 / width;
  if (focal_length > 500 && focal_length < 560) return kZed2Baseline;
  if (focal_length > 720 && focal_length < 750) return kZedMiniBaseline;
  return mount == Mount::ee ? kZedMiniBaseline : kZed2Baseline;
}

stereo::Rig rig_of(const Pinhole& lens, double baseline, Mount mount) {
  return {lens, baseline, mount == Mount::ee ? kNearestToWrist : kNearestToExterior};
}

// A damaged frame is read as a black one, which gives no depth, so that the camera's other frames can stand in for it.
GreyImage read_pair(const CameraVideo& video, int row) {
  if (std::optional<GreyImage> pair = video.frames->read(int(video.frame_of_row.at(row)))) return std::move(*pair);
  video.report_damage();
  return blank_plane(video.frames->video().width(), video.frames->video().height());
}

}  // namespace

stereo::Rig droid_stereo_rig(const Pinhole& lens, int width, Mount mount) {
  return rig_of(lens, stereo_baseline(lens, width, mount), mount);
}

bool suits_matcher(const PictureStream& pairs) {
  return pairs.height >= stereo::kMinEyeSide && pairs.height <= pairs.width && pairs.width <= kMaxEyeWidth;
}

DepthStream depth_from_stills(PictureStream& pairs, Mount mount, std::optional<int> gpu) {
  pairs.depth_of = [rig = rig_of(pairs.lens, pairs.baseline.value(), mount), gpu](const Shot& shot) {
    return stereo::compute_depth(joined({shot.left.luma, shot.right.value().luma}), rig, gpu);
  };
  DepthStream stream{.exposures = pairs.exposures, .label = pairs.label};
  stream.read = [show = pairs.read, depth_of = pairs.depth_of](int frame) {
    DepthImage depth;
    show(std::span(&frame, 1), [&](int, const Shot& shot) { depth = depth_of(shot); });
    return depth;
  };
  return stream;
}

DepthStream depth_from_video(const CameraVideo& video, PictureStream& pairs, Mount mount, std::optional<int> gpu) {
  DepthStream stream = depth_from_stills(pairs, mount, gpu);
  const auto shared = std::make_shared<const CameraVideo>(video);
  stream.read = [shared, rig = rig_of(pairs.lens, pairs.baseline.value(), mount), gpu](int row) {
    return stereo::compute_depth(read_pair(*shared, row), rig, gpu);
  };
  stream.expect = [shared](int row) { shared->frames->expect(int(shared->frame_of_row.at(row))); };
  for (const auto& [row, frame] : video.frame_of_row) {
    if (video.frames->video().is_key(int(frame))) stream.key_frames.push_back(row);
  }
  return stream;
}

}  // namespace rigfit
