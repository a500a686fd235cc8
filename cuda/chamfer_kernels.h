#pragma once

#include "core/chamfer/terms.h"
#include "cuda/runtime.h"

namespace rigfit::cuda {

// A batch in device memory, with everything that the kernels hand on to each other.
struct ChamferArrays {
  struct View {
    CloudSpan cloud;
    const Leaf* measured;  // the points before their correction; null if there is none
    int camera;
  };
  struct Task {
    chamfer::Search search;
    int* nearest;  // for each source point; the last step's bounds this one's
    float* squares;
  };

  int view_count, task_count, camera_count;
  int most_points;  // of any view
  chamfer::Trimming trimming;
  const View* views;
  const Task* tasks;
  const chamfer::Range* tasks_of_camera;
  const chamfer::CameraState* cameras;
  chamfer::Cut* cuts;           // for each task
  chamfer::SearchSums* shares;  // for each task
  chamfer::CameraLoss* losses;

  __device__ PoseRows pose_of(const chamfer::Search& search) const {
    return chamfer::target_from_source(search, cameras[views[search.source].camera],
                                       cameras[views[search.target].camera]);
  }
};

// In the order in which they run.
void launch_search(const ChamferArrays& arrays, cudaStream_t stream);
void launch_select(const ChamferArrays& arrays, cudaStream_t stream);
void launch_backward(const ChamferArrays& arrays, cudaStream_t stream);
void launch_gather(const ChamferArrays& arrays, cudaStream_t stream);

// The same search with no box skipped, which shows the inner loop's own rate.
void launch_search_of_every_pair(const ChamferArrays& arrays, cudaStream_t stream);

}  // namespace rigfit::cuda
