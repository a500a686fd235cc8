#include "core/io/droid/writer.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/base/parallel.h"
#include "core/io/droid/trajectory.h"
#include "core/io/files.h"
#include "core/io/json_output.h"
#include "core/io/planes.h"
#include "core/io/streams/depth_png.h"
#include "core/io/video_frames.h"
#include "rigfit/error.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;

Json intrinsics_json(const Pinhole& lens, int width, int height) {
  return {{"cameraMatrix", {lens.fx, lens.cx, lens.fy, lens.cy}}, {"width", width}, {"height", height}};
}

// Returns the camera's entry for intrinsics.json.
Json write_depth(const fs::path& folder, const DepthStream& stream) {
  const std::vector<std::pair<int, double>> exposures(stream.exposures.begin(), stream.exposures.end());
  Json intrinsics;
  parallel_for(exposures.size(), [&](std::size_t index) {
    const DepthImage image = stream.read(exposures[index].first);
    write_depth_png(folder / fmt::format("{:06d}.png", exposures[index].first), image);
    if (index == 0) intrinsics = intrinsics_json(image.lens, image.width, image.height);
  });
  return intrinsics;
}

// In the form that VideoCoding::colour asks for.
GreyImage stacked_planes(const Shot& shot) {
  GreyImage stack;
  for (const auto plane : {&PictureView::luma, &PictureView::blue, &PictureView::red}) {
    const GreyImage both = shot.right ? joined({shot.left.*plane, *shot.right.*plane}) : joined({shot.left.*plane});
    stack.width = std::max(stack.width, both.width);
    stack.values.insert(stack.values.end(), both.values.begin(), both.values.end());
  }
  stack.height = shot.left.luma.height;
  return stack;
}

// As in DROID, the last row has no frame.
void write_video(const fs::path& file, const PictureStream& stream) {
  const auto frame = [&](int row) {
    GreyImage image;
    stream.read(std::span(&row, 1), [&](int, const Shot& shot) { image = stacked_planes(shot); });
    return image;
  };
  write_file_atomically(file, video_module().encode(int(stream.exposures.size()) - 1, frame, {.colour = true}));
}

// Returns the camera's entry for intrinsics.json, or null.
Json write_frames(const fs::path& folder, const Session& session, std::size_t camera) {
  const std::string& serial = session.cameras[camera].serial;
  const PictureStream* pictures = session.pictures_of(camera);
  if (pictures)
    write_video(folder / "recordings" / "MP4" / (serial + (pictures->baseline ? "-stereo.mp4" : ".mp4")), *pictures);
  if (!pictures || (session.depth[camera].read && !pictures->depth_of))
    return write_depth(folder / "depth" / serial, session.depth[camera]);
  return pictures->lens_doubt ? Json() : intrinsics_json(pictures->lens, pictures->width, pictures->height);
}

std::vector<double> stamp_delays(const Session& session, std::size_t camera) {
  const PictureStream* pictures = session.pictures_of(camera);
  const std::map<int, double>& exposures = pictures ? pictures->exposures : session.depth[camera].exposures;
  std::vector<double> delays(session.motion.frames.size(), exposures.begin()->second);
  for (const auto& [row, delay] : exposures) delays[row] = delay;
  return delays;
}

Json truth_json(const Calibration& truth) {
  Json json{{"uuid", truth.uuid}, {"time_offset_ms", 1000 * truth.time_offset.value_or(0)}};
  for (const CameraResult& result : truth.cameras) json[result.camera.pose_key()] = pose_json(*result.pose);
  for (const CameraResult& result : truth.cameras) {
    const auto& [fx, fy, cx, cy] = result.lens.value().pinhole;
    json["K"][result.camera.name] = {{fx, 0, cx}, {0, fy, cy}, {0, 0, 1}};
    json["time_offsets_ms"][result.camera.name] = 1000 * result.time_offset.value_or(0);
  }
  return json;
}

}  // namespace

void write_droid_session(const fs::path& folder, const Session& session, const Calibration& truth) {
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw InputError(folder, "already holds something", "Name a new or empty folder", ErrorCode::usage);
  }
  DroidTrajectory trajectory{.motion = session.motion};
  Json metadata{{"uuid", session.uuid}};
  std::vector<Json> lenses(session.cameras.size());
  parallel_for(lenses.size(), [&](std::size_t camera) { lenses[camera] = write_frames(folder, session, camera); });
  Json intrinsics;
  for (std::size_t index = 0, fixed = 0; const Camera& camera : session.cameras) {
    trajectory.cameras.push_back({.serial = camera.serial,
                                  .mount = camera.mount,
                                  .stored = camera.start,
                                  .delays = stamp_delays(session, index)});
    metadata[camera.mount == Mount::ee ? "wrist_cam_serial" : fmt::format("ext{}_cam_serial", ++fixed)] = camera.serial;
    if (const Json& lens = lenses[index++]; !lens.is_null()) intrinsics[camera.serial] = lens;
  }
  if (!intrinsics.is_null()) write_json(folder / "intrinsics.json", intrinsics);
  write_json(folder / fmt::format("metadata_{}.json", session.uuid), metadata);
  write_json(folder / "truth.json", truth_json(truth));
  write_droid_trajectory(folder / "trajectory.h5", trajectory);
}

}  // namespace rigfit
