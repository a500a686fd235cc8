#include "core/chamfer/problem.h"

#include <map>

#include "core/depth/sampled_views.h"

namespace rigfit::chamfer {
namespace {

// One of Adam's steps moves a depth correction by up to this share of its prior's sigma.
constexpr double kCorrectionRate = 0.05;

// For each pair of cameras, the pairs of their views that can be compared.
using ViewPairs = std::map<std::pair<int, int>, std::vector<std::pair<int, int>>>;

ViewPairs pair_views(const std::vector<Problem::View>& views) {
  ViewPairs pairs;
  for (int a = 0; a < std::ssize(views); ++a) {
    for (int b = a + 1; b < std::ssize(views) && views[b].frame == views[a].frame; ++b) {
      if (views[a].cloud.size() == 0 || views[b].cloud.size() == 0) continue;
      pairs[std::minmax(views[a].camera, views[b].camera)].emplace_back(a, b);
    }
  }
  return pairs;
}

void add_problem(const Problem& problem, const ChamferSettings& settings, Batch& batch) {
  const int first_view = int(batch.views.size());
  const int first_camera = int(batch.searches_of_camera.size());
  const int first_search = int(batch.searches.size());
  for (const Problem::View& view : problem.views) {
    batch.views.push_back(
        {view.cloud.span(), first_camera + view.camera, is_corrected(problem.cameras[view.camera], settings)});
  }
  const auto add_search = [&](int source, int target, std::size_t frames) {
    const Pose mounts = problem.views[target].base_from_mount.inverse() * problem.views[source].base_from_mount;
    batch.searches.push_back({first_view + source, first_view + target, pose_rows(mounts),
                              kept_count(problem.views[source].cloud.size(), settings.sampling.keep),
                              0.5F / float(frames)});
  };
  for (const auto& [cameras, pairs] : pair_views(problem.views)) {
    for (const auto& [a, b] : pairs) {
      add_search(a, b, pairs.size());
      add_search(b, a, pairs.size());
    }
  }
  batch.searches_of_camera.resize(first_camera + problem.cameras.size(), {first_search, int(batch.searches.size())});
}

CameraParameters parameters_of(const Pose& pose) {
  CameraParameters parameters{};
  Eigen::Map<Eigen::Vector3f>(parameters.axis_angle) = rotation_vector(pose.linear()).cast<float>();
  Eigen::Map<Eigen::Vector3f>(parameters.translation) = pose.translation().cast<float>();
  return parameters;
}

CameraParameters rates_of(const Camera& camera, const MountPriors& priors, const ChamferSettings& settings) {
  const auto rate = float(settings.learning_rate);
  const double correction = is_corrected(camera, settings) ? kCorrectionRate : 0;
  return {{rate, rate, rate},
          {rate, rate, rate},
          float(correction * priors.depth_scale),
          float(correction * priors.depth_offset)};
}

// A small turn changes a rotation matrix by the square root of two times its angle.
CameraState stiffness_of(const Camera& camera, const MountPriors& priors, const ChamferSettings& settings) {
  const auto stiffness = [&](double sigma) { return float(settings.prior_weight / (sigma * sigma)); };
  CameraState state{};
  if (settings.prior_near_start) {
    for (auto& row : state.rotation) std::ranges::fill(row, stiffness(priors.start.angle) / 2);
    std::ranges::fill(state.translation, stiffness(priors.start.distance));
  }
  if (is_corrected(camera, settings)) {
    state.scale = stiffness(priors.depth_scale);
    state.offset = stiffness(priors.depth_offset);
  }
  return state;
}

}  // namespace

Batch make_batch(std::span<const Task> tasks) {
  const ChamferSettings& common = tasks.front().settings->chamfer;
  Batch batch{.trimming = {common.soft_trimming, float(common.huber)}};
  for (const Task& task : tasks) add_problem(*task.problem, task.settings->chamfer, batch);
  return batch;
}

Descent make_descent(std::span<const Task> tasks) {
  Descent descent{.steps = tasks.front().settings->chamfer.steps};
  for (const Task& task : tasks) {
    const Settings& settings = *task.settings;
    for (const Camera& camera : task.problem->cameras) {
      const MountPriors& priors = camera.mount == Mount::ee ? settings.surface.wrist : settings.surface.fixed;
      descent.start.push_back(parameters_of(camera.start.value_or(Pose::Identity())));
      descent.rates.push_back(rates_of(camera, priors, settings.chamfer));
      descent.stiffness.push_back(stiffness_of(camera, priors, settings.chamfer));
    }
  }
  return descent;
}

CameraState state_of(const Pose& mount_from_camera) {
  CameraState state{};
  Eigen::Map<Eigen::Matrix<float, 3, 3, Eigen::RowMajor>>(state.rotation[0]) = mount_from_camera.linear().cast<float>();
  Eigen::Map<Eigen::Vector3f>(state.translation) = mount_from_camera.translation().cast<float>();
  return state;
}

}  // namespace rigfit::chamfer
