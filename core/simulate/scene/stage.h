#pragma once

#include "core/geometry/lens.h"
#include "core/markers/robot.h"

namespace rigfit::markers {

enum class SceneKind { clean, webcam, worn, hidden, harsh };
constexpr std::array<std::string_view, 5> kSceneKindNames{"clean", "webcam", "worn", "hidden", "harsh"};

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
  Vector2 shake_px = Vector2::Zero();  // how far the picture slides during the exposure
  double noise = 0;                    // grey levels
  double gamma = 1;
  std::uint64_t seed = 0;
};

// A robot among cameras, with everything about it known.
struct StagedScene {
  SceneKind kind = SceneKind::webcam;
  std::vector<double> joints;
  std::vector<StagedMarker> markers;
  std::vector<StagedCamera> cameras;
  float ink = 0.05F;  // the share of light that it gives back
  float shade = 1;    // the share of light in the bands of shadow that cross the scene
  float glare = 0;    // what glossy paper adds where it mirrors the lamp
};

// Without `joints`, a random pose that the cameras have in view. Without test cameras, six stand around the robot.
StagedScene stage_scene(const Robot& robot, SceneKind kind, std::uint64_t seed, const std::vector<double>& joints = {});

}  // namespace rigfit::markers
