#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "rigfit/arrays.h"
#include "rigfit/error.h"

namespace rigfit {

// A robot.json.
struct RobotDescription {
  std::filesystem::path file;
  std::string json;  // its content, in place of the file
};

// One camera's photo in memory, with its lens as OpenCV has it.
struct ScenePhoto {
  std::string name;
  Image picture;
  CameraMatrix K{};
  std::vector<double> distortion;
  bool fisheye = false;
  std::optional<Transform> T_world_camera;  // where it is known; in metres
};

// The options of `rigfit pose`. As they stand, they write nothing.
struct PoseOptions {
  std::string method;  // robot.json's if empty
  int threads = 0;     // 0 for every core that the process may use

  // Only for a scene in files.
  std::vector<std::string> cameras;  // all if empty
  std::filesystem::path out;         // needs the robot in a file too
};

struct JointValue {
  std::string name;
  std::optional<double> value;  // none where the photos do not tell
  double sigma = 0;
  std::string unit;        // of those two: robot.json's
  std::string confidence;  // high, medium, low or none
  std::string reason;      // for the last two
};

struct RobotPose {
  std::vector<JointValue> joints;
  bool trusted = false;  // no joint is low or none
  std::vector<std::string> warnings;
  std::filesystem::path folder;  // empty unless the results were written
};

// Finds a robot's joint values from photos of its markers. Throws InputError and OutputError.
RobotPose pose(const std::filesystem::path& scene, const RobotDescription& robot, const PoseOptions& options = {});
RobotPose pose(const std::vector<ScenePhoto>& photos, const RobotDescription& robot, const PoseOptions& options = {});

}  // namespace rigfit
