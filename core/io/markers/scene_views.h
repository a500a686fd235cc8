#pragma once

#include "core/io/markers/scene_folder.h"
#include "core/markers/find_pose.h"

namespace rigfit::markers {

// The camera's photo, the way up in which its corners are given.
Picture picture_for(const CameraFiles& camera, const Lens& lens);

// Photos are read only when they are asked for, and never where a camera has its own detection file.
Capture read_capture(const std::filesystem::path& scene, const std::vector<CameraFiles>& cameras);

}  // namespace rigfit::markers
