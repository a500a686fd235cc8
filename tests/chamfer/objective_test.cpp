#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/chamfer/sample_problem.h"
#include "core/chamfer/solve.h"
#include "core/io/settings_file.h"

namespace rigfit::chamfer {
namespace {

const Device kCpu;
const Device kGpu{.gpu = 0};

std::vector<double> numbers_of(const std::vector<CameraParameters>& records) {
  const auto* first = reinterpret_cast<const float*>(records.data());
  return {first, reinterpret_cast<const float*>(records.data() + records.size())};
}

std::vector<double> losses_of(const Outcome& outcome) { return {outcome.losses.begin(), outcome.losses.end()}; }

// NaN if either holds one.
double largest_gap(const std::vector<double>& a, const std::vector<double>& b) {
  REQUIRE(a.size() == b.size());
  double gap = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (const double here = std::abs(a[i] - b[i]); here > gap || std::isnan(here)) gap = here;
  }
  return gap;
}

// One step reports the loss and gradient at the start.
struct Trial {
  std::vector<Problem> problems;
  Settings settings = load_settings().values;
  int steps = 1;

  Outcome ours(const Device& device) const {
    const Batch made = batch();
    Descent on_device = descent();
    on_device.gpu = device.gpu;
    return torch_module().descend(*make_objective(made, device), on_device);
  }
  Outcome dense() const {
    return torch_module().descend_plainly(batch(), descent(), /*in_double=*/true, /*threads=*/1);
  }

  std::vector<Task> tasks() const {
    std::vector<Task> result(problems.size());
    std::ranges::transform(problems, result.begin(), [&](const Problem& problem) { return Task{&problem, &settings}; });
    return result;
  }
  Batch batch() const { return make_batch(tasks()); }
  Descent descent() const {
    Descent result = make_descent(tasks());
    result.steps = steps;
    return result;
  }
};

// Losses are near 0.01 and gradients near 0.1. A direction between points 5 mm apart and 1 m away is good to 2e-5.
void check_equal(const Outcome& ours, const Outcome& truth) {
  CHECK(largest_gap(losses_of(ours), losses_of(truth)) < 2e-7);
  CHECK(largest_gap(numbers_of(ours.gradient), numbers_of(truth.gradient)) < 2e-5);
}

void check_against_dense(const Trial& trial) {
  const Outcome truth = trial.dense();
  for (const Device& device : {kCpu, kGpu}) {
    CAPTURE(device.gpu.has_value());
    check_equal(trial.ours(device), truth);
  }
}

// Two fixed cameras at zero rotation, on a grid whose coordinates floats hold exactly.
Problem two_grids(const Vector3& shift) {
  std::vector<Eigen::Vector3f> points;
  for (int x = 0; x < 20; ++x) {
    for (int y = 0; y < 15; ++y) points.emplace_back(float(x) / 64, float(y) / 64, 1);
  }
  return {{{.start = Pose::Identity()}, {.start = pose_from_xyz_rpy(shift)}},
          {{.camera = 0, .cloud = CloudIndex(points)}, {.camera = 1, .cloud = CloudIndex(points)}}};
}

TEST_CASE("loss and gradient equal dense cdist and topk, for sessions of unequal and awkward sizes", "[gpu]") {
  check_against_dense(
      {{sample_problem({1, 17, 257}, 2, 1), sample_problem({0, 255, 64}, 1, 2), sample_problem({0, 0, 9}, 1, 3),
        sample_problem({1, 1, 0}, 1, 4), sample_problem({4133, 31, 0}, 1, 5)}});
}

TEST_CASE("loss and gradient equal dense cdist and topk, with duplicate points", "[gpu]") {
  Problem problem = sample_problem({41, 33, 27}, 1, 6);
  for (Problem::View& view : problem.views) {
    std::vector<Eigen::Vector3f> thrice;
    for (int i = 0; i < 3 * view.cloud.size(); ++i) {
      const Point point = point_at(view.cloud.span().leaves, i / 3);
      thrice.emplace_back(point.x, point.y, point.z);
    }
    view.cloud = CloudIndex(thrice);
  }
  check_against_dense({{problem}});
}

TEST_CASE("loss and gradient equal dense cdist and topk, with ties and at zero rotation", "[gpu]") {
  // Every distance is the same: zero, or to one neighbour, or to four at once.
  const Vector3 shift =
      GENERATE(Vector3(0, 0, 0), Vector3(1.0 / 256, 0, 1.0 / 128), Vector3(1.0 / 128, 1.0 / 128, 1.0 / 256));
  Trial trial{{two_grids(shift)}};
  const Outcome trimmed = trial.dense();
  // topk may take any of the tied points. Ours share the weight, which is the mean of those choices.
  Trial untrimmed = trial;
  untrimmed.settings.chamfer.sampling.keep = 1;
  const Outcome shared = untrimmed.dense();
  for (const Device& device : {kCpu, kGpu})
    check_equal(trial.ours(device), {.losses = trimmed.losses, .gradient = shared.gradient});
}

TEST_CASE("steps follow torch's own Adam on the dense loss, with each remedy", "[gpu]") {
  Trial trial{.problems = {sample_problem({150, 90, 270}, 2, 7)}, .steps = 6};
  ChamferSettings& settings = trial.settings.chamfer;
  const int remedy = GENERATE(0, 1, 2, 3, 4);
  CAPTURE(remedy);
  settings.huber = remedy == 1 ? 0.015 : 0;
  settings.soft_trimming = remedy == 2;
  settings.prior_near_start = remedy == 3;
  settings.correct_wrist_depth = remedy == 4;
  const Outcome truth = trial.dense();
  CHECK((truth.parameters[2].scale != 0) == settings.correct_wrist_depth);
  for (const Device& device : {kCpu, kGpu}) {
    const Outcome ours = trial.ours(device);
    CHECK(largest_gap(numbers_of(ours.parameters), numbers_of(truth.parameters)) < settings.learning_rate / 50);
    CHECK(largest_gap(losses_of(ours), losses_of(truth)) < 5e-6);
  }
}

TEST_CASE("the gradient passes finite differences, also at zero rotation") {
  Trial trial{{sample_problem({300, 200, 250}, 2, 8)}};
  trial.settings.chamfer.correct_wrist_depth = true;
  Problem& problem = trial.problems[0];
  const Pose turn(problem.cameras[0].start->linear());
  problem.cameras[0].start = turn.inverse() * *problem.cameras[0].start;
  problem.cameras[0].start->linear().setIdentity();
  for (Problem::View& view : problem.views) {
    if (view.camera == 0) view.base_from_mount = turn;
  }
  const Batch batch = trial.batch();
  const auto loss_with = [&](std::size_t number, float change) {
    Descent descent = trial.descent();
    reinterpret_cast<float*>(descent.start.data())[number] += change;
    double sum = 0;
    for (const float loss : torch_module().descend(*make_objective(batch, kCpu), descent).losses) sum += loss;
    return sum;
  };
  constexpr float kChange = 5e-5F;
  const std::vector<double> gradient = numbers_of(trial.ours(kCpu).gradient);
  std::vector<double> differences(gradient.size());
  for (std::size_t i = 0; i < gradient.size(); ++i)
    differences[i] = (loss_with(i, kChange) - loss_with(i, -kChange)) / (2 * kChange);
  CHECK(largest_gap(gradient, differences) < 0.02 * largest_gap(gradient, std::vector<double>(gradient.size())));
}

TEST_CASE("what earlier steps left behind changes no result, even after a jump", "[gpu]") {
  const Trial trial{{sample_problem({600, 500, 300}, 1, 9)}};
  const Batch batch = trial.batch();
  const Device device = GENERATE(kCpu, kGpu);
  const auto used = make_objective(batch, device);
  Random random(1);
  for (const double jump : {0.0, 0.001, 0.3, 0.001, 0.02}) {
    std::vector<CameraState> cameras;
    for (const Camera& camera : trial.problems[0].cameras) {
      cameras.push_back(
          state_of(*camera.start * pose_from_xyz_rpy({0, 0, random.normal(0, jump)}, {random.normal(0, jump), 0, 0})));
    }
    std::vector<CameraLoss> warm(3), cold(3);
    used->evaluate(cameras.data(), warm.data(), nullptr);
    make_objective(batch, device)->evaluate(cameras.data(), cold.data(), nullptr);
    for (int i = 0; i < 3; ++i) {
      CHECK(warm[i].loss == cold[i].loss);
      CHECK(std::ranges::equal(warm[i].gradient.translation, cold[i].gradient.translation));
    }
  }
}

TEST_CASE("batch after batch takes no more of the GPU's memory", "[gpu]") {
  if (!torch_module().has_cuda()) SKIP("only a LibTorch with CUDA captures graphs");
  const Trial trial{.problems = {sample_problem({50, 50, 50}, 1, 11)}, .steps = 5};
  const auto reserved_after_a_round = [&] {
    constexpr int kStreams = 32;  // LibTorch hands them out in turn, and caches memory for each
    for (int batch = 0; batch < kStreams; ++batch) trial.ours(kGpu);
    return torch_module().reserved_bytes(*kGpu.gpu);
  };
  const std::int64_t first = reserved_after_a_round();
  CHECK(reserved_after_a_round() <= first);
}

TEST_CASE("the result does not depend on the number of threads") {
  const Trial trial{.problems = {sample_problem({900, 700, 800}, 3, 10)}, .steps = 30};
  Outcome one, two;
  with_threads(1, [&] { one = trial.ours(kCpu); });
  with_threads(2, [&] { two = trial.ours(kCpu); });
  CHECK(numbers_of(one.parameters) == numbers_of(two.parameters));
}

}  // namespace
}  // namespace rigfit::chamfer
