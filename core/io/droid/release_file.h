#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/depth/session.h"
#include "core/io/read_context.h"

// The files of DROID's calibration release, each an object with a member for each episode's uuid.
namespace rigfit {

constexpr const char* kReleasePathKey = "relative_path";

// The member of an entry that holds wrist mounts. Loaders take every serial beside it for a pose in the base frame.
constexpr const char* kReleaseMountsKey = "gripper_offset";

// A camera's key in an entry.
inline const std::string& release_key(const Camera& camera) {
  return camera.serial.empty() ? camera.name : camera.serial;
}

// The uuid that a release file gives for an episode's path: one that the context names, or one that lies beside those,
// in the folder or above it.
std::optional<std::string> find_release_uuid(const std::filesystem::path& folder, const ReadContext& context);

// Replaces the starting pose of each camera for which `context.starts` has one.
void apply_release_starts(Session& session, const ReadContext& context);

}  // namespace rigfit
