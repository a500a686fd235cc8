#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/linalg_cross.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/custom_function.h>
#include <torch/cuda.h>

#ifdef RIGFIT_CUDA_TORCH
#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>
#endif

#include "core/chamfer/torch/module.h"
#include "core/chamfer/torch/records.h"

namespace rigfit::chamfer {
namespace {

using at::Tensor;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// The searches and trimmed means, as one node of the autograd graph: from the cameras' states to their losses.
// A camera's gradient is that of its session's sum, so the losses of one session must be weighted alike.
struct TrimmedChamfer : torch::autograd::Function<TrimmedChamfer> {
  static Tensor forward(AutogradContext* context, const Tensor& states, Objective* objective, void* stream) {
    const Tensor input = states.contiguous();
    const Tensor output = at::empty({states.size(0), kFloatsIn<CameraLoss>}, states.options());
    objective->evaluate(static_cast<const CameraState*>(input.const_data_ptr()),
                        static_cast<CameraLoss*>(output.data_ptr()), stream);
    context->save_for_backward({output.narrow(1, 0, kFloatsIn<CameraState>)});
    return output.select(1, kFloatsIn<CameraState>).clone();
  }

  static variable_list backward(AutogradContext* context, const variable_list& upstream) {
    return {context->get_saved_variables()[0] * upstream[0].unsqueeze(1), Tensor(), Tensor()};
  }
};

// From CameraParameters to CameraState, by Rodrigues' formula in half angles. The floor under the angle changes no
// value at float precision, and gives the right gradient at zero rotation.
Tensor states_of(const Tensor& parameters, const Tensor& identity) {
  const std::vector<Tensor> parts = parameters.split_with_sizes({3, 5}, 1);
  const Tensor axis_angle = parts[0].unsqueeze(1);
  const Tensor angle = ((axis_angle * axis_angle).sum(2, /*keepdim=*/true) + 1e-12).sqrt();
  const Tensor half = angle / 2;
  const Tensor v = axis_angle * (half.sin() / angle);
  const Tensor turn = half.cos() * at::linalg_cross(identity, v) + v.transpose(1, 2) * v;
  return at::cat({(angle.cos() * identity).add(turn, 2).flatten(1), parts[1]}, 1);
}

// torch::optim::Adam counts its steps on the host, so a captured step would freeze its bias correction. Here each
// correction, 1 - beta^t, is a tensor: the moving average of a constant 1.
class Adam {
 public:
  explicit Adam(const Tensor& rates)
      : rates_(rates),
        mean_(at::zeros_like(rates)),
        square_(at::zeros_like(rates)),
        mean_of_one_(at::zeros_like(rates)),
        square_of_one_(at::zeros_like(rates)),
        one_(at::zeros_like(rates) + 1) {}

  void step(const Tensor& parameters, const Tensor& gradient) const {
    mean_.lerp_(gradient, 1 - kMeanDecay);
    mean_of_one_.lerp_(one_, 1 - kMeanDecay);
    square_.lerp_(gradient * gradient, 1 - kSquareDecay);
    square_of_one_.lerp_(one_, 1 - kSquareDecay);
    parameters.addcdiv_(mean_ / mean_of_one_ * rates_, (square_ / square_of_one_).sqrt() + kEpsilon, -1);
  }

 private:
  static constexpr double kMeanDecay = 0.9, kSquareDecay = 0.999, kEpsilon = 1e-8;
  Tensor rates_, mean_, square_, mean_of_one_, square_of_one_, one_;
};

// All that a step changes lies in tensors, which is why `step` is const and can be replayed as a graph.
class Optimisation {
 public:
  Optimisation(Objective& objective, const Descent& descent, at::Device device, void* stream)
      : objective_(&objective),
        stream_(stream),
        parameters_(tensor_of(descent.start, device)),
        identity_(at::eye(3, parameters_.options()).unsqueeze(0)),
        start_(states_of(parameters_, identity_)),
        stiffness_(tensor_of(descent.stiffness, device)),
        has_prior_(stiffness_.any().item<bool>()),
        losses_(at::empty({parameters_.size(0)}, parameters_.options())),
        gradient_(at::zeros_like(parameters_)),
        adam_(tensor_of(descent.rates, device)) {}

  void step() const {
    const Tensor variables = parameters_.detach().requires_grad_();
    const Tensor states = states_of(variables, identity_);
    Tensor losses = TrimmedChamfer::apply(states, objective_, stream_);
    if (has_prior_) losses = losses + (stiffness_ * (states - start_).square()).sum(1);
    gradient_.copy_(torch::autograd::grad({losses.sum()}, {variables})[0]);
    losses_.copy_(losses.detach());
    adam_.step(parameters_, gradient_);
  }

  Outcome outcome() const {
    return {records_of<CameraParameters>(parameters_), records_of<float>(losses_),
            records_of<CameraParameters>(gradient_)};
  }

 private:
  Objective* objective_;
  void* stream_;
  Tensor parameters_, identity_, start_, stiffness_;
  bool has_prior_;
  Tensor losses_, gradient_;
  Adam adam_;
};

#ifdef RIGFIT_CUDA_TORCH
// LibTorch keeps a dead graph's memory pool and never uses it again, so each batch would lose one.
void release(at::cuda::CUDAGraph& graph) {
  const auto pool = graph.pool();
  graph.reset();
  c10::cuda::CUDACachingAllocator::emptyCache(pool);
}

// A capture that is left open would fail all later work on its stream, which the pool hands out again.
void capture_step(const Optimisation& optimisation, at::cuda::CUDAGraph& graph) {
  graph.capture_begin({0, 0}, cudaStreamCaptureModeThreadLocal);
  try {
    optimisation.step();
  } catch (...) {
    const std::exception_ptr cause = std::current_exception();
    try {
      graph.capture_end();
    } catch (const c10::Error&) {
      std::rethrow_exception(cause);  // CUDA has ended a spoilt capture too, and its complaint would hide the cause
    }
    throw;
  }
  graph.capture_end();
}

Outcome descend_as_graph(Objective& objective, const Descent& descent) {
  constexpr int kWarmUpSteps = 3;  // real steps, which load the kernels; capturing runs nothing
  const at::cuda::CUDAStream stream = at::cuda::getStreamFromPool(false, c10::DeviceIndex(*descent.gpu));
  const at::cuda::CUDAStreamGuard guard(stream);
  const Optimisation optimisation(objective, descent, stream.device(), stream.stream());
  for (int step = 0; step < std::min(descent.steps, kWarmUpSteps); ++step) optimisation.step();
  if (descent.steps <= kWarmUpSteps) return optimisation.outcome();
  stream.synchronize();
  at::cuda::CUDAGraph graph;
  capture_step(optimisation, graph);
  for (int step = kWarmUpSteps; step < descent.steps; ++step) graph.replay();
  stream.synchronize();
  release(graph);
  return optimisation.outcome();
}
#endif

Outcome descend(Objective& objective, const Descent& descent) {
#ifdef RIGFIT_CUDA_TORCH
  if (descent.gpu && torch::cuda::is_available()) return descend_as_graph(objective, descent);
#endif
  const Optimisation optimisation(objective, descent, at::kCPU, nullptr);
  for (int step = 0; step < descent.steps; ++step) optimisation.step();
  return optimisation.outcome();
}

std::int64_t reserved_bytes([[maybe_unused]] int gpu) {
#ifdef RIGFIT_CUDA_TORCH
  return c10::cuda::CUDACachingAllocator::getDeviceStats(c10::DeviceIndex(gpu)).reserved_bytes.front().current;
#else
  return 0;
#endif
}

}  // namespace

extern "C" const TorchModule* rigfit_module() {
  static const TorchModule module{torch::cuda::is_available, descend, descend_plainly, reserved_bytes};
  return &module;
}

}  // namespace rigfit::chamfer
