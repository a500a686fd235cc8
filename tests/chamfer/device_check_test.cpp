#include "core/solve/device_check.h"

#include <catch2/catch_test_macros.hpp>

#include "core/base/random.h"
#include "core/chamfer/cpu_objective.h"

namespace rigfit::chamfer {
namespace {

constexpr double kTolerance = 1e-4;

// The CPU's objective, with a fault in what it is given or in what it gives back.
struct Faults {
  std::function<void(CameraState&)> state = [](CameraState&) {};
  std::function<void(CameraState&)> gradient = [](CameraState&) {};
};

class FaultyObjective : public Objective {
 public:
  FaultyObjective(const Batch& batch, const Faults& faults)
      : sound_(cpu_objective(batch)), count_(batch.searches_of_camera.size()), faults_(faults) {}

  void evaluate(const CameraState* cameras, CameraLoss* losses, void* stream) override {
    std::vector<CameraState> states(cameras, cameras + count_);
    for (CameraState& state : states) faults_.state(state);
    sound_->evaluate(states.data(), losses, stream);
    for (std::size_t i = 0; i < count_; ++i) faults_.gradient(losses[i].gradient);
  }

 private:
  std::unique_ptr<Objective> sound_;
  std::size_t count_;
  const Faults& faults_;
};

double gap_with(const Faults& faults) {
  return chamfer_gap([&](const Batch& batch) { return std::make_unique<FaultyObjective>(batch, faults); });
}

TEST_CASE("the device check sees a fault in each part of the Chamfer kernels") {
  CHECK(gap_with({}) == 0);
  CHECK(gap_with({.state = [](CameraState& state) { state.scale = state.offset = 0; }}) > kTolerance);
  CHECK(gap_with({.gradient = [](CameraState& gradient) { gradient.rotation[0][1] = 0; }}) > kTolerance);
  CHECK(gap_with({.gradient = [](CameraState& gradient) { gradient.translation[2] = 0; }}) > kTolerance);
  CHECK(gap_with({.gradient = [](CameraState& gradient) { gradient.scale = 0; }}) > kTolerance);
  CHECK(gap_with({.gradient = [](CameraState& gradient) { gradient.offset = NAN; }}) > kTolerance);
}

// A card rounds otherwise than the CPU. If that could change a neighbour here, a sound card would be refused.
TEST_CASE("the device check passes an objective that only rounds differently") {
  Random random(1);
  const auto round_otherwise = [&](CameraState& state) {
    for (float& value : state.translation) value += float(random.uniform(-3e-7, 3e-7));
  };
  double worst = 0;
  for (int trial = 0; trial < 100; ++trial) worst = std::max(worst, gap_with({.state = round_otherwise}));
  CHECK(worst < kTolerance / 10);
}

}  // namespace
}  // namespace rigfit::chamfer
