#pragma once

#include <vector>

#include "core/chamfer/layout.h"

namespace rigfit::chamfer {

// The views and searches of several sessions, in one numbering. It points into their clouds.
struct Batch {
  struct View {
    CloudSpan cloud;
    int camera = 0;
    bool corrected = false;  // whether the camera's scale and offset apply
  };

  std::vector<View> views;
  std::vector<Search> searches;
  std::vector<Range> searches_of_camera;  // those of its whole session
  Trimming trimming;
};

// A batch's trimmed Chamfer loss and its gradient.
class Objective {
 public:
  virtual ~Objective() = default;

  // One record in and one out for each camera. Given a CUDA stream, both are in device memory and the work is only
  // queued, so that it can be captured in a graph.
  virtual void evaluate(const CameraState* cameras, CameraLoss* losses, void* stream) = 0;
};

}  // namespace rigfit::chamfer
