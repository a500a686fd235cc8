#pragma once

#include "core/geometry/lens.h"
#include "core/markers/robot.h"

namespace rigfit::markers {

enum class SceneKind { clean, webcam, worn, hidden };
constexpr std::array<std::string_view, 4> kSceneKindNames{"clean", "webcam", "worn", "hidden"};

struct StagedMarker {
  Marker marker;
  Pose world_from_marker;
};

struct StagedCamera {
  std::string name;
  Pose world_from_camera;
  Lens lens;
  Lens calibrated_lens;  // what its lens file says
  double blur_px = 0;
  double noise = 0;  // grey levels
  double gamma = 1;
  std::uint64_t seed = 0;
};

// A robot among cameras, with everything about it known.
struct StagedScene {
  SceneKind kind = SceneKind::webcam;
  std::vector<double> joints;
  std::vector<StagedMarker> markers;
  std::vector<StagedCamera> cameras;
};

// Without `joints`, a random pose that the cameras have in view. Without test cameras, six stand around the robot.
StagedScene stage_scene(const Robot& robot, SceneKind kind, std::uint64_t seed, const std::vector<double>& joints = {});

}  // namespace rigfit::markers
