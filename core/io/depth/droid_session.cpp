#include "core/io/depth/droid_session.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/depth/droid_depth.h"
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

}  // namespace

Session read_droid_session(const fs::path& trajectory_file, const ReadOptions& options) {
  const fs::path folder = trajectory_file.has_parent_path() ? trajectory_file.parent_path() : ".";
  DroidTrajectory trajectory = read_droid_trajectory(trajectory_file);
  const std::optional<JsonInput> metadata = read_metadata(folder);
  Session session{.uuid = text_in(metadata, "uuid"), .motion = std::move(trajectory.motion)};
  if (session.uuid.empty()) session.uuid = folder_name(folder);
  DroidIntrinsics intrinsics(folder, session.uuid, options.intrinsics, options.cache);
  const fs::path depth_folder = find_entry(folder, "depth").value_or(folder / "depth");

  for (const Role& role : assign_roles(trajectory, metadata)) {
    Camera& camera = session.cameras.emplace_back(role.name, "", role.mount);
    DepthStream& stream = session.depth.emplace_back();
    stream.label = fmt::format("{} (camera {})", trajectory_file.string(), role.name);
    if (!role.camera) continue;
    camera.serial = role.camera->serial;
    camera.start = role.camera->stored;
    stream.label = depth_folder / camera.serial;
    std::optional<DepthSource> source = find_droid_depth({folder, session.uuid, options, intrinsics}, *role.camera);
    if (!source) continue;
    camera.depth_source = source->kind;
    stream.label = source->path;
    for (const int row : source->rows) stream.exposures[row] = role.camera->delays[row];
    stream.read = std::move(source->read);
  }
  if (std::ranges::all_of(session.depth, [](const DepthStream& stream) { return stream.exposures.empty(); })) {
    throw InputError(depth_folder, "holds no depth for any camera",
                     "Export depth as 16-bit PNGs in millimetres, named depth/<serial>/<row>.png");
  }
  return session;
}

}  // namespace rigfit
