#pragma once

#include <optional>

#include "core/io/input_log.h"
#include "core/io/markers/scene_folder.h"
#include "core/io/markers/stage_files.h"

namespace rigfit::markers {

// A scene's files as they are before a run reads them, to tell which stage files go with them.
class SceneSources {
 public:
  // Adds the files to the log.
  SceneSources(std::filesystem::path scene, const std::vector<CameraFiles>& cameras, InputLog& log);

  const MadeFrom& of_all() const { return digests_; }
  MadeFrom of_detections(const CameraFiles& camera) const;

  // A file that has changed since the stage file was made. If that does not say what from, these cameras' times tell.
  std::optional<std::filesystem::path> changed_since(const std::filesystem::path& stage_file,
                                                     const std::vector<CameraFiles>& cameras) const;

  // Returns a warning for each stage file in the scene that is older than its photo. Throws InputError for detections
  // that say that they are another photo's.
  std::vector<std::string> check_given_stages() const;

 private:
  std::filesystem::path scene_;
  std::vector<CameraFiles> cameras_;
  MadeFrom digests_;
};

}  // namespace rigfit::markers
