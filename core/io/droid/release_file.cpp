#include "core/io/droid/release_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/io/files.h"
#include "core/io/keyed_json.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;

constexpr std::array kFilesWithPaths{"episode_id_to_path.json", "cam2base_extrinsic_superset.json",
                                     "cam2base_extrinsics.json", "cam2cam_extrinsics.json"};

// A link may have either the dataset's path or a target that has.
bool lies_at(const fs::path& folder, const std::string& relative_path) {
  const std::string tail = without_colons(("/" / fs::path(relative_path) / "").lexically_normal());
  return tail.size() > 1 &&
         std::ranges::any_of(std::array{fs::absolute(folder), fs::canonical(folder)}, [&](const fs::path& whole) {
           return without_colons((whole / "").lexically_normal()).ends_with(tail);
         });
}

std::optional<std::string> uuid_in(const KeyedJson& file, const fs::path& folder) {
  for (const std::string& name : {folder_name(folder), folder_name(fs::canonical(folder))}) {
    for (const JsonInput& entry : file.part_with_path(name).members()) {
      const std::optional<JsonInput> path = entry.is_object() ? entry.find(kReleasePathKey) : entry;
      if (path && path->is_text() && lies_at(folder, path->text())) return entry.key();
    }
  }
  return std::nullopt;
}

std::optional<Pose> start_in(const JsonInput& entry, const Camera& camera) {
  const std::optional<JsonInput> poses = camera.mount == Mount::base ? entry : entry.find(kReleaseMountsKey);
  const std::optional<JsonInput> pose = poses ? poses->find(release_key(camera)) : std::nullopt;
  if (!pose) return std::nullopt;
  const Vector6 values(pose->numbers(6).data());
  if (values.head<3>().norm() > kMaxReach) {
    pose->fail(fmt::format("lies {:.0f} m away", values.head<3>().norm()), "Give it in metres", ErrorCode::wrong_unit);
  }
  if (values.tail<3>().cwiseAbs().maxCoeff() > radians(361))
    pose->fail("is past a full turn", "Give it in radians", ErrorCode::wrong_unit);
  return values.isZero(0) ? std::nullopt : std::optional(pose_from_xyz_rpy(values.head<3>(), values.tail<3>()));
}

}  // namespace

std::optional<std::string> find_release_uuid(const fs::path& folder, const ReadContext& context) {
  std::vector<fs::path> files;
  std::vector<fs::path> folders = folders_above(folder);
  folders.insert(folders.begin(), folder);
  for (const fs::path& named : {context.starts, context.intrinsics}) {
    if (named.empty()) continue;
    files.push_back(named);
    folders.push_back(named.parent_path());
  }
  for (const fs::path& place : folders) {
    for (const char* name : kFilesWithPaths) files.push_back(place / name);
  }
  for (const fs::path& file : files) {
    if (!context.files->exists(file)) continue;
    if (auto uuid = uuid_in(*context.cache->open(file), folder)) return uuid;
  }
  return std::nullopt;
}

void apply_release_starts(Session& session, const ReadContext& context) {
  const std::optional<JsonInput> entry =
      context.cache->open(context.files->add(context.starts))->part_with_key(session.uuid).find(session.uuid);
  bool has_any = false;
  for (Camera& camera : session.cameras) {
    const std::optional<Pose> start = entry ? start_in(*entry, camera) : std::nullopt;
    if (!start) continue;
    camera.start = start;
    camera.stored_as_zeros = false;
    has_any = true;
  }
  if (!has_any && context.warn) {
    context.warn(fmt::format("{} has no pose for a camera of {}, so the session's own are the start",
                             context.starts.string(), session.uuid));
  }
}

}  // namespace rigfit
