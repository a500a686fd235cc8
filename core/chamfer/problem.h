#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/chamfer/batch.h"
#include "core/chamfer/torch/module.h"
#include "core/depth/result.h"
#include "core/depth/settings.h"
#include "core/geometry/cloud_index.h"

namespace rigfit::chamfer {

// One session, reduced to what the method needs.
struct Problem {
  struct View {
    int camera = 0;
    int frame = 0;
    Pose base_from_mount = Pose::Identity();
    CloudIndex cloud;  // may be empty
    CameraLens lens;   // of its depth image
  };

  std::vector<Camera> cameras;
  std::vector<View> views;  // frame by frame, and only of cameras that have a start
};

// Throws InputError.
Problem prepare_problem(const Session& session, const Settings& settings);

// The tasks of one batch must agree in their steps, `huber` and `soft_trimming`.
struct Task {
  const Problem* problem;
  const Settings* settings;
};

// The loss is the sum over camera pairs of their mean over the frames in which both have points. The problems must
// outlive the batch.
Batch make_batch(std::span<const Task> tasks);

Descent make_descent(std::span<const Task> tasks);

inline bool is_corrected(const Camera& camera, const ChamferSettings& settings) {
  return settings.correct_wrist_depth && camera.mount == Mount::ee;
}

CameraState state_of(const Pose& mount_from_camera);

}  // namespace rigfit::chamfer
