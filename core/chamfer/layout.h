#pragma once

#include "core/geometry/cloud_layout.h"

// The flat records that LibTorch, the CPU and the CUDA kernels share.
namespace rigfit::chamfer {

// mount_from_camera, and the correction of its depth: z becomes (1 + scale) z + offset.
struct CameraState {
  float rotation[3][3];
  float translation[3];
  float scale, offset;
};

struct CameraLoss {
  CameraState gradient;  // of the whole loss; for the rotation, only the part that keeps it a rotation
  float loss;            // of the searches that start from this camera's points
};

// What Adam moves.
struct CameraParameters {
  float axis_angle[3];
  float translation[3];
  float scale, offset;
};

struct Trimming {
  bool soft = false;  // weights fade out around the cut, instead of ending there
  float huber = 0;    // distances below this count quadratically
};

// From each point of one view to its nearest in another view of the same frame.
struct Search {
  int source = 0;  // views, by their place in the batch
  int target = 0;
  PoseRows target_mount_from_source_mount{};
  int kept = 0;      // distances that are averaged
  float weight = 0;  // of that average in the loss
};

struct Range {
  int begin = 0;
  int end = 0;
};

}  // namespace rigfit::chamfer
