#pragma once

#include "core/io/markers/scene_folder.h"
#include "core/markers/picture.h"
#include "core/markers/scene.h"

namespace rigfit::markers {

// The camera's photo, the way up in which its corners are given.
Picture picture_for(const CameraFiles& camera, const Lens& lens);

// Stage 1 for a scene's cameras: from its own detection files where it has them, and else from its photos.
std::vector<View> detect_views(const Robot& robot, const std::vector<CameraFiles>& cameras);

// Throws if the photos show the robot's ids in another dictionary than robot.json names.
void check_dictionary(const Robot& robot, const std::filesystem::path& robot_file,
                      const std::vector<CameraFiles>& cameras, const std::vector<View>& views);

// Takes in the poses that the scene gives for its cameras.
void add_given_poses(const std::vector<CameraFiles>& cameras, std::vector<View>& views);

}  // namespace rigfit::markers
