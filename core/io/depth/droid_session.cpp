#include "core/io/depth/droid_session.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/depth/camera_faults.h"
#include "core/io/depth/droid_depth.h"
#include "core/io/depth/release_file.h"
#include "core/io/files.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;
using Recorded = DroidTrajectory::Camera;

std::optional<JsonInput> read_metadata(const fs::path& folder) {
  std::optional<JsonInput> metadata;
  for (const fs::path& file : list_folder(folder)) {
    if (!lower_case(file.filename()).starts_with("metadata") || extension_of(file) != ".json") continue;
    if (metadata) {
      throw InputError(file, "is a second metadata file, beside " + metadata->file().filename().string(),
                       "Keep the one that belongs to this episode");
    }
    metadata = JsonInput::read(file);
  }
  return metadata;
}

std::string text_in(const std::optional<JsonInput>& metadata, const std::string& key) {
  const auto value = metadata ? metadata->find(key) : std::nullopt;
  if (!value) return "";
  return value->is_number() ? fmt::format("{:.0f}", value->number()) : value->text();
}

std::string find_uuid(const fs::path& folder, const std::optional<JsonInput>& metadata, const ReadOptions& options) {
  constexpr std::string_view kPrefix = "metadata_";
  if (std::string own = text_in(metadata, "uuid"); !own.empty()) return own;
  if (std::optional<std::string> released = find_release_uuid(folder, options)) return *released;
  const std::string stem = metadata ? metadata->file().stem() : "";
  return stem.size() > kPrefix.size() ? stem.substr(kPrefix.size()) : folder_name(folder);
}

[[noreturn]] void refuse_episode_without_depth(const fs::path& folder, const Session& session) {
  const auto holds = [&](const char* part) {
    return is_input_folder(folder / part) && !list_folder(folder / part).empty();
  };
  std::vector<std::string> serials;
  for (const Camera& camera : session.cameras) {
    if (!camera.serial.empty()) serials.push_back(camera.serial);
  }
  throw InputError(
      find_entry(folder, "depth").value_or(folder / "depth"),
      fmt::format("holds no depth for any of the cameras {}, and the episode has no stereo video{}{}",
                  fmt::join(serials, ", "), holds("recordings/MP4") ? " (<serial>.mp4 has the left eye alone)" : "",
                  holds("recordings/SVO") ? ". Its SVO files can be read only with the ZED SDK" : ""),
      "Fetch recordings/MP4/<serial>-stereo.mp4 from gs://gresearch/robotics/droid_raw/1.0.1/<lab>/<success or "
      "failure>/<date>/<episode>/. Or export depth as 16-bit PNGs in millimetres, named depth/<serial>/<row>.png");
}

struct Role {
  std::string name;
  Mount mount = Mount::base;
  std::string metadata_key;
  const Recorded* camera = nullptr;  // null where the rig lacked it
};

// The metadata decides where it names a camera that was recorded; the rest go in the order of their serials.
std::vector<Role> assign_roles(const DroidTrajectory& trajectory, const std::optional<JsonInput>& metadata) {
  std::vector<Role> roles{{"exo1", Mount::base, "ext1_cam_serial"},
                          {"exo2", Mount::base, "ext2_cam_serial"},
                          {"wristcam", Mount::ee, "wrist_cam_serial"}};
  const auto take = [&](const Recorded& camera, bool by_metadata) {
    if (std::ranges::count(roles, &camera, &Role::camera) > 0) return true;
    const auto role = std::ranges::find_if(roles, [&](const Role& free) {
      return !free.camera && free.mount == camera.mount &&
             (!by_metadata || text_in(metadata, free.metadata_key) == camera.serial);
    });
    if (role != roles.end()) role->camera = &camera;
    return role != roles.end();
  };
  for (const Recorded& camera : trajectory.cameras) take(camera, true);
  for (const Recorded& camera : trajectory.cameras) {
    if (take(camera, false)) continue;
    const auto number = std::ranges::count(roles, camera.mount, &Role::mount) + 1;
    roles.push_back(
        {fmt::format("{}{}", camera.mount == Mount::base ? "exo" : "wristcam", number), camera.mount, "", &camera});
  }
  return roles;
}

// The camera is added even if this throws, with no depth.
void add_camera(const DroidEpisode& episode, const Role& role, Session& session) {
  Camera& camera = session.cameras.emplace_back(role.name, "", role.mount);
  DepthStream& stream = session.depth.emplace_back();
  stream.label = fmt::format("{} (camera {})", episode.trajectory_file.string(), role.name);
  if (!role.camera) {
    episode.options.faults->add(role.name, "it was not recorded: trajectory.h5 lacks it under observation/camera_type");
    return;
  }
  camera.serial = role.camera->serial;
  camera.start = role.camera->stored;
  camera.stored_as_zeros = role.camera->stored_as_zeros;
  std::optional<DepthSource> source = find_droid_depth(episode, *role.camera);
  if (!source) {
    episode.options.faults->add(
        camera.serial,
        fmt::format(
            "it has no depth and no stereo video; fetch recordings/MP4/{0}-stereo.mp4, or export depth/{0}/<row>.png",
            camera.serial));
    return;
  }
  camera.depth_source = source->kind;
  stream.label = source->path;
  for (const int row : source->rows) stream.exposures[row] = role.camera->delays[row];
  stream.read = std::move(source->read);
  stream.picture = std::move(source->picture);
  stream.expect = std::move(source->expect);
  stream.key_frames = std::move(source->key_frames);
}

}  // namespace

Session read_droid_session(const fs::path& trajectory_file, const ReadOptions& options) {
  const fs::path folder = trajectory_file.has_parent_path() ? trajectory_file.parent_path() : ".";
  DroidTrajectory trajectory = read_droid_trajectory(trajectory_file);
  const std::optional<JsonInput> metadata = read_metadata(folder);
  Session session{.uuid = find_uuid(folder, metadata, options), .motion = std::move(trajectory.motion)};
  const DroidIntrinsics intrinsics(folder, session.uuid, options);
  const DroidEpisode episode{folder, session.uuid, options, intrinsics, trajectory_file};

  std::vector<CameraError> errors;
  for (const Role& role : assign_roles(trajectory, metadata)) {
    try {
      add_camera(episode, role, session);
    } catch (const CameraError& error) {
      options.faults->add(role.camera->serial, error.what());
      errors.push_back(error);
    }
  }
  if (std::ranges::all_of(session.depth, [](const DepthStream& stream) { return stream.exposures.empty(); })) {
    if (!errors.empty()) throw CameraError(errors.front());
    refuse_episode_without_depth(folder, session);
  }
  for (const CameraError& error : errors) {
    if (options.warn) options.warn(error.what());
  }
  return session;
}

}  // namespace rigfit
