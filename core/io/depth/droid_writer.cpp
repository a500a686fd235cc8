#include "core/io/depth/droid_writer.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/io/depth/depth_png.h"
#include "core/io/depth/droid_trajectory.h"
#include "core/io/files.h"
#include "core/io/json_output.h"
#include "core/io/video_frames.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;

Json intrinsics_json(const Pinhole& lens, int width, int height) {
  return {{"cameraMatrix", {lens.fx, lens.cx, lens.fy, lens.cy}}, {"width", width}, {"height", height}};
}

// This and the next return the camera's entry for intrinsics.json.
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

// As in DROID, the last row has no frame.
Json write_video(const fs::path& file, const DepthStream& stream, int rows, const std::function<GreyImage(int)>& pair) {
  const Pinhole lens = stream.read(stream.exposures.begin()->first).lens;
  Json intrinsics;
  const auto frame = [&](int row) {
    GreyImage image = pair(row);
    intrinsics = intrinsics_json(lens, image.width / 2, image.height);
    return image;
  };
  write_file_atomically(file, video_module().encode(rows - 1, frame, {}));
  return intrinsics;
}

Json truth_json(const Calibration& truth) {
  Json json{{"uuid", truth.uuid}, {"time_offset_ms", 1000 * truth.time_offset.value_or(0)}};
  for (const CameraResult& result : truth.cameras) json[result.camera.pose_key()] = pose_json(*result.pose);
  return json;
}

}  // namespace

void write_droid_session(const fs::path& folder, const Session& session, const Calibration& truth,
                         const std::function<GreyImage(int camera, int row)>& stereo_pair) {
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw InputError(folder, "already holds something", "Name a new or empty folder");
  }
  DroidTrajectory trajectory{.motion = session.motion};
  Json metadata{{"uuid", session.uuid}};
  Json intrinsics;
  int fixed = 0;
  for (std::size_t index = 0; const Camera& camera : session.cameras) {
    const DepthStream& stream = session.depth[index++];
    std::vector<double> delays(session.motion.frames.size(), stream.exposures.begin()->second);
    for (const auto& [row, delay] : stream.exposures) delays[row] = delay;
    trajectory.cameras.push_back(
        {.serial = camera.serial, .mount = camera.mount, .stored = camera.start, .delays = delays});
    metadata[camera.mount == Mount::ee ? "wrist_cam_serial" : fmt::format("ext{}_cam_serial", ++fixed)] = camera.serial;
    intrinsics[camera.serial] =
        stereo_pair ? write_video(folder / "recordings" / "MP4" / (camera.serial + "-stereo.mp4"), stream,
                                  int(delays.size()), std::bind_front(stereo_pair, int(index) - 1))
                    : write_depth(folder / "depth" / camera.serial, stream);
  }
  write_json(folder / "intrinsics.json", intrinsics);
  write_json(folder / fmt::format("metadata_{}.json", session.uuid), metadata);
  write_json(folder / "truth.json", truth_json(truth));
  write_droid_trajectory(folder / "trajectory.h5", trajectory);
}

}  // namespace rigfit
