#include "core/io/depth/droid_intrinsics.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/io/depth/camera_faults.h"
#include "core/io/files.h"
#include "core/io/keyed_json.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;

constexpr Intrinsics::Size kRecordedSize{1280, 720};
constexpr const char* kFileName = "intrinsics.json";

std::optional<Intrinsics> read_entry(const JsonInput& cameras, const std::string& serial) {
  std::optional<JsonInput> entry = cameras.find(serial);
  if (!entry) entry = cameras.find(serial + "_left");
  if (!entry) return std::nullopt;
  JsonInput matrix = entry->is_object() ? entry->find("K").value_or(*entry) : *entry;
  if (matrix.is_object()) matrix = matrix["cameraMatrix"];
  // The release has zeros where a camera's file could not be read.
  const auto is_zero = [](const JsonInput& value) { return value.is_number() && value.number() == 0; };
  if (std::ranges::all_of(matrix.elements(), is_zero)) return std::nullopt;
  Intrinsics intrinsics = read_intrinsics(matrix, *entry);
  intrinsics.typical_size = kRecordedSize;
  return intrinsics;
}

}  // namespace

DroidIntrinsics::DroidIntrinsics(fs::path folder, std::string uuid, const ReadOptions& options)
    : folder_(std::move(folder)), uuid_(std::move(uuid)), options_(options) {}

bool DroidIntrinsics::lacks_uuid() const { return uuid_ == folder_name(folder_); }

std::optional<Intrinsics> DroidIntrinsics::look_in(const fs::path& file, const std::string& serial) const {
  const std::shared_ptr<const KeyedJson> json = options_.cache->open(file);
  if (const auto episode = json->part_with_key(uuid_).find(uuid_)) return read_entry(*episode, serial);
  const JsonInput root = json->part_with_key(serial);
  if (auto own = read_entry(root, serial)) return own;
  // One entry of the release that was put into the episode's folder is that episode's.
  if (!lacks_uuid() || file.parent_path() != (folder_ / kFileName).parent_path()) return std::nullopt;
  const std::vector<JsonInput> episodes = root.members();
  return episodes.size() == 1 && episodes[0].is_object() ? read_entry(episodes[0], serial) : std::nullopt;
}

Intrinsics DroidIntrinsics::of(const std::string& serial, const std::optional<Pinhole>& recorded) const {
  const bool is_named = !options_.intrinsics.empty();
  std::optional<fs::path> searched = is_named ? options_.intrinsics : find_entry(folder_, kFileName);
  if (const auto found = searched ? look_in(*searched, serial) : std::nullopt) return *found;
  if (recorded) return {.lens = *recorded, .typical_size = kRecordedSize, .origin = folder_ / "trajectory.h5"};
  // Listing the folders above, to find any spelling, would make each new episode count as a change to all the others.
  for (const char* name : {kFileName, "intrinsics.JSON", "Intrinsics.json", "INTRINSICS.JSON"}) {
    for (const fs::path& above : folders_above(folder_)) {
      if (is_named || !input_exists(above / name)) continue;
      if (const auto found = look_in(above / name, serial)) return *found;
      if (!searched) searched = above / name;
    }
  }
  if (!searched) {
    throw CameraError(folder_ / kFileName, fmt::format("is missing, and camera {} has intrinsics nowhere else", serial),
                      "Fetch https://huggingface.co/KarlP/droid/resolve/main/intrinsics.json, of DROID's calibration "
                      "release, into this folder or one above, or name it with --intrinsics");
  }
  const std::string own_file =
      fmt::format(R"(give the episode an intrinsics.json of its own, with {{"{}": {{"cameraMatrix": [fx, cx, fy, cy], )"
                  R"("width": 1280, "height": 720}}}} for the rectified left lens)",
                  serial);
  throw CameraError(*searched, fmt::format("has no intrinsics for camera {} of {}", serial, uuid_),
                    lacks_uuid() ? "The episode has no metadata_<uuid>.json to give its uuid. Keep it under "
                                   "<lab>/<success or failure>/<date>/ and fetch episode_id_to_path.json from "
                                   "huggingface.co/KarlP/droid into a folder above, or " +
                                       own_file
                                 : "Name a file that has them with --intrinsics, or " + own_file);
}

}  // namespace rigfit
