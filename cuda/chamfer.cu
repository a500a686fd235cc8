#include <algorithm>
#include <array>

#include "cuda/chamfer.h"
#include "cuda/chamfer_kernels.h"

namespace rigfit::cuda {
namespace {

using chamfer::Batch;
using chamfer::CameraLoss;
using chamfer::CameraState;

// One block for each view. The order of the points stays, and their boxes follow them.
__global__ void correct_views(const ChamferArrays arrays) {
  const ChamferArrays::View view = arrays.views[blockIdx.x];
  if (!view.measured) return;
  auto* leaves = const_cast<Leaf*>(view.cloud.leaves);
  auto* leaf_boxes = const_cast<Boxes*>(view.cloud.leaf_boxes);
  for (int leaf = int(threadIdx.x); leaf < view.cloud.leaf_count(); leaf += int(blockDim.x)) {
    chamfer::correct_leaf(view.measured[leaf], arrays.cameras[view.camera], leaves[leaf]);
    enclose(leaves[leaf], leaves[leaf], leaf_boxes, leaf);
  }
  __syncthreads();
  for (int tile = int(threadIdx.x); tile < view.cloud.tile_count(); tile += int(blockDim.x)) {
    enclose(leaf_boxes[tile].low, leaf_boxes[tile].high, const_cast<Boxes*>(view.cloud.tile_boxes), tile);
  }
}

void launch_correction(const ChamferArrays& arrays, cudaStream_t stream) {
  launch(correct_views, arrays.view_count, 256, stream, arrays);
}

// Hands out the parts of one allocation, in turn.
template <class T>
class Pool {
 public:
  explicit Pool(std::size_t size = 0) : buffer_(size) {}

  T* take(std::size_t count) { return buffer_.data() + std::exchange(used_, used_ + count); }

  T* upload(const T* values, std::size_t count, cudaStream_t stream) {
    T* part = take(count);
    copy(part, values, count, stream);
    return part;
  }

  void clear(cudaStream_t stream) { buffer_.clear(stream); }

 private:
  DeviceBuffer<T> buffer_;
  std::size_t used_ = 0;
};

// `gpu` must be the current device.
class GpuObjective : public ChamferObjective {
 public:
  GpuObjective(const Batch& batch, int gpu)
      : gpu_(gpu),
        corrects_(std::ranges::any_of(batch.views, &Batch::View::corrected)),
        views_(upload_views(batch), stream_),
        tasks_(make_tasks(batch), stream_),
        tasks_of_camera_(batch.searches_of_camera, stream_),
        cameras_(tasks_of_camera_.size()),
        cuts_(tasks_.size()),
        shares_(tasks_.size()),
        losses_(cameras_.size()) {
    int most_points = 0;
    for (const Batch::View& view : batch.views) most_points = std::max(most_points, view.cloud.size);
    arrays_ = {.view_count = int(views_.size()),
               .task_count = int(tasks_.size()),
               .camera_count = int(cameras_.size()),
               .most_points = most_points,
               .trimming = batch.trimming,
               .views = views_.data(),
               .tasks = tasks_.data(),
               .tasks_of_camera = tasks_of_camera_.data(),
               .cameras = cameras_.data(),
               .cuts = cuts_.data(),
               .shares = shares_.data(),
               .losses = losses_.data()};
    stream_.wait();  // evaluations may come on another stream
  }

  void evaluate(const CameraState* cameras, CameraLoss* losses, void* given_stream) override {
    use_gpu(gpu_);
    cudaStream_t stream = given_stream ? static_cast<cudaStream_t>(given_stream) : stream_;
    copy(cameras_.data(), cameras, cameras_.size(), stream);
    if (corrects_) launch_correction(arrays_, stream);
    for (const auto launch_next : {launch_search, launch_select, launch_backward, launch_gather}) {
      launch_next(arrays_, stream);
    }
    copy(losses, losses_.data(), losses_.size(), stream);
    if (!given_stream) stream_.wait();
  }

  void repeat(ChamferKernel kernel, int times) override {
    const std::array launchers{launch_correction, launch_search,   launch_search_of_every_pair,
                               launch_select,     launch_backward, launch_gather};
    use_gpu(gpu_);
    for (int i = 0; i < times; ++i) launchers.at(std::size_t(kernel))(arrays_, stream_);
    stream_.wait();
  }

 private:
  std::vector<ChamferArrays::View> upload_views(const Batch& batch) {
    std::size_t leaves = 0;
    std::size_t boxes = 0;
    for (const Batch::View& view : batch.views) {
      leaves += view.cloud.leaf_count() * (view.corrected ? 2 : 1);
      boxes += view.cloud.tile_count() + view.cloud.block_count();
    }
    leaves_ = Pool<Leaf>(leaves);
    boxes_ = Pool<Boxes>(boxes);
    std::vector<ChamferArrays::View> views;
    for (const auto& [cloud, camera, corrected] : batch.views) {
      const CloudSpan copied{cloud.size, leaves_.upload(cloud.leaves, cloud.leaf_count(), stream_),
                             boxes_.upload(cloud.leaf_boxes, cloud.tile_count(), stream_),
                             boxes_.upload(cloud.tile_boxes, cloud.block_count(), stream_)};
      views.push_back(
          {copied, corrected ? leaves_.upload(cloud.leaves, cloud.leaf_count(), stream_) : nullptr, camera});
    }
    return views;
  }

  std::vector<ChamferArrays::Task> make_tasks(const Batch& batch) {
    std::size_t points = 0;
    for (const chamfer::Search& search : batch.searches) points += batch.views[search.source].cloud.size;
    nearest_ = Pool<int>(points);
    nearest_.clear(stream_);
    squares_ = Pool<float>(points);
    std::vector<ChamferArrays::Task> tasks;
    for (const chamfer::Search& search : batch.searches) {
      const int size = batch.views[search.source].cloud.size;
      tasks.push_back({search, nearest_.take(size), squares_.take(size)});
    }
    return tasks;
  }

  int gpu_;
  bool corrects_;
  Stream stream_;
  Pool<Leaf> leaves_;
  Pool<Boxes> boxes_;
  Pool<int> nearest_;
  Pool<float> squares_;
  DeviceBuffer<ChamferArrays::View> views_;
  DeviceBuffer<ChamferArrays::Task> tasks_;
  DeviceBuffer<chamfer::Range> tasks_of_camera_;
  DeviceBuffer<CameraState> cameras_;
  DeviceBuffer<chamfer::Cut> cuts_;
  DeviceBuffer<chamfer::SearchSums> shares_;
  DeviceBuffer<CameraLoss> losses_;
  ChamferArrays arrays_{};
};

}  // namespace

std::unique_ptr<ChamferObjective> chamfer_objective(const Batch& batch, int gpu) {
  use_gpu(gpu);
  return std::make_unique<GpuObjective>(batch, gpu);
}

}  // namespace rigfit::cuda
