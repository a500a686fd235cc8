#include <ATen/Parallel.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/cdist.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/linalg_cross.h>
#include <ATen/ops/where.h>
#include <ATen/ops/zeros_like.h>
#include <torch/optim/adam.h>

#include "core/chamfer/terms.h"
#include "core/chamfer/torch/module.h"
#include "core/chamfer/torch/records.h"

namespace rigfit::chamfer {
namespace {

using at::Tensor;

Tensor points_of(const CloudSpan& cloud, const at::TensorOptions& options) {
  std::vector<Point> points(cloud.size);
  for (int i = 0; i < cloud.size; ++i) points[i] = point_at(cloud.leaves, i);
  return tensor_of(points, options);
}

Tensor states_of(const Tensor& parameters) {
  const Tensor skew =
      at::linalg_cross(at::eye(3, parameters.options()).unsqueeze(0), parameters.narrow(1, 0, 3).unsqueeze(1));
  return at::cat({skew.matrix_exp().flatten(1), parameters.narrow(1, 3, 5)}, 1);
}

Tensor in_mount_frame(const Tensor& measured, bool corrected, const Tensor& state) {
  const Tensor points = corrected ? measured * (1 + state[12] + state[13] / measured.narrow(1, 2, 1)) : measured;
  return points.matmul(state.narrow(0, 0, 9).view({3, 3}).t()) + state.narrow(0, 9, 3);
}

Tensor huber_loss(const Tensor& distances, double huber) {
  if (huber == 0) return distances;
  return at::where(distances < huber, distances.square() / (2 * huber), distances - huber / 2);
}

Tensor trimmed_mean(const Tensor& distances, int kept, const Trimming& trimming) {
  const Tensor smallest = std::get<0>(distances.topk(kept, 0, /*largest=*/false));
  if (!trimming.soft) return huber_loss(smallest, trimming.huber).mean();
  const Tensor reach = kSoftReach * smallest[-1] + 1e-9;
  const Tensor weights = (1 - (distances / reach).square()).clamp_min(0).square().detach();
  return (weights * huber_loss(distances, trimming.huber)).sum() / weights.sum();
}

class PlainLoss {
 public:
  PlainLoss(const Batch& batch, const at::TensorOptions& options) : batch_(batch) {
    for (const Batch::View& view : batch.views) clouds_.push_back(points_of(view.cloud, options));
    for (const Search& search : batch.searches) {
      mounts_.push_back(tensor_of(std::vector{search.target_mount_from_source_mount}, options).view({3, 4}));
    }
  }

  // Searches come in pairs, there and back, which share a matrix of distances. Each pair's backward pass runs at once,
  // so that only one matrix is held at a time. Returns each camera's loss, and leaves the gradient in `states`.
  Tensor backward(const Tensor& states) const {
    const Tensor losses = at::zeros_like(states.select(1, 0));
    for (std::size_t i = 0; i < batch_.searches.size(); i += 2) {
      const Search& there = batch_.searches[i];
      const Search& back = batch_.searches[i + 1];
      const Tensor turned = points(there.source, states).matmul(mounts_[i].narrow(1, 0, 3).t());
      const Tensor distances = at::cdist(turned + mounts_[i].select(1, 3), points(there.target, states));
      const Tensor loss_there = there.weight * trimmed_mean(std::get<0>(distances.min(1)), there.kept, batch_.trimming);
      const Tensor loss_back = back.weight * trimmed_mean(std::get<0>(distances.min(0)), back.kept, batch_.trimming);
      (loss_there + loss_back).backward();
      losses[batch_.views[there.source].camera] += loss_there.detach();
      losses[batch_.views[back.source].camera] += loss_back.detach();
    }
    return losses;
  }

 private:
  Tensor points(int view, const Tensor& states) const {
    return in_mount_frame(clouds_[view], batch_.views[view].corrected, states[batch_.views[view].camera]);
  }

  const Batch& batch_;
  std::vector<Tensor> clouds_, mounts_;
};

}  // namespace

Outcome descend_plainly(const Batch& batch, const Descent& descent, bool in_double, int threads) {
  const at::Device device = descent.gpu ? at::Device(at::kCUDA, c10::DeviceIndex(*descent.gpu)) : at::Device(at::kCPU);
  const at::TensorOptions options = at::TensorOptions(device).dtype(in_double ? at::kDouble : at::kFloat);
  at::set_num_threads(threads);
  const PlainLoss plain(batch, options);
  const Tensor parameters = tensor_of(descent.start, options);
  const Tensor start = states_of(parameters);
  const Tensor stiffness = tensor_of(descent.stiffness, options);
  const Tensor rates = tensor_of(descent.rates, options);

  // optim::Adam has one rate for a whole tensor, so it takes unit steps and each is then scaled.
  const Tensor unit_step = at::zeros_like(parameters).requires_grad_();
  torch::optim::Adam adam({unit_step}, torch::optim::AdamOptions(1));
  Tensor losses;
  for (int step = 0; step < descent.steps; ++step) {
    adam.zero_grad();
    const Tensor states = states_of(parameters + unit_step);
    const Tensor cut_off = states.detach().requires_grad_();
    const Tensor priors = (stiffness * (cut_off - start).square()).sum(1);
    priors.sum().backward();
    losses = priors.detach() + plain.backward(cut_off);
    states.backward(cut_off.grad());
    adam.step();
    parameters.addcmul_(unit_step.detach(), rates);
    unit_step.detach().zero_();
  }
  return {records_of<CameraParameters>(parameters), records_of<float>(losses),
          records_of<CameraParameters>(unit_step.grad())};
}

}  // namespace rigfit::chamfer
