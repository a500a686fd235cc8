#include "core/io/markers/scene_sources.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/io/files.h"
#include "core/io/freshness.h"
#include "core/io/json_output.h"
#include "rigfit/error.h"

namespace rigfit::markers {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_of(const CameraFiles& camera) {
  std::vector<fs::path> files{camera.photo, camera.lens, camera.detections, camera.pose};
  std::erase(files, fs::path());
  return files;
}

// As it comes back from JSON, which loses what is not UTF-8.
std::string name_of(const fs::path& file) { return Json::parse(json_line(file.filename().string())); }

std::string digest_text(const fs::path& file) { return fmt::format("{:016x}", digest_of_path(file, stamp_of(file))); }

}  // namespace

SceneSources::SceneSources(fs::path scene, const std::vector<CameraFiles>& cameras, InputLog& log)
    : scene_(std::move(scene)), cameras_(cameras) {
  log.add(scene_);
  for (const CameraFiles& camera : cameras) {
    for (const fs::path& file : files_of(camera)) {
      log.add(file);
      digests_[name_of(file)] = digest_text(file);
    }
  }
}

MadeFrom SceneSources::of_detections(const CameraFiles& camera) const {
  const std::string name = name_of(camera.detections.empty() ? camera.photo : camera.detections);
  return {{name, digests_.at(name)}};
}

std::optional<fs::path> SceneSources::changed_since(const fs::path& stage_file,
                                                    const std::vector<CameraFiles>& cameras) const {
  const MadeFrom made_from = read_made_from(stage_file);
  for (const auto& [name, digest] : made_from) {
    fs::path file = scene_ / fs::path(name).filename();
    if (digest != (digests_.contains(name) ? digests_.at(name) : digest_text(file))) return file;
  }
  for (const CameraFiles& camera : made_from.empty() ? cameras : std::vector<CameraFiles>()) {
    for (const fs::path& file : files_of(camera)) {
      if (was_saved_after(file, stage_file)) return file;
    }
  }
  return std::nullopt;
}

std::vector<std::string> SceneSources::check_given_stages() const {
  std::vector<std::string> warnings;
  for (const CameraFiles& camera : cameras_) {
    if (camera.photo.empty()) continue;
    const std::string photo = name_of(camera.photo);
    for (const fs::path& given : {camera.detections, camera.pose}) {
      if (given.empty()) continue;
      const bool is_pose = given == camera.pose;
      const MadeFrom made_from = read_made_from(given);
      const bool names_photo = made_from.contains(photo);
      if (names_photo ? made_from.at(photo) == digests_.at(photo) : !was_saved_after(camera.photo, given)) continue;
      if (names_photo && !is_pose) {
        throw InputError(given, fmt::format("was made from another {}, and would stand in for this one", photo),
                         "Remove it, so that the photo is read", ErrorCode::outdated);
      }
      warnings.push_back(
          fmt::format("{} is older than {}. Remove it if {}", given.string(), photo,
                      is_pose ? "the camera has moved since" : "it is not for that photo, which is not read"));
    }
  }
  return warnings;
}

}  // namespace rigfit::markers
