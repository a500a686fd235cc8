#include "service/nightly/agreement.h"

#include <algorithm>
#include <numeric>

#include "core/base/statistics.h"
#include "core/geometry/pose.h"

namespace rigfit::batch {
namespace {

using Numbers = std::array<float, 7>;

// Of an even count, the mean of the middle two, so that two episodes lie equally far from it.
double middle(const std::vector<double>& values) { return std::midpoint(median(values), quantile(values, 0.5 - 1e-9)); }

Pose pose_of(const Numbers& n) {
  return Eigen::Translation3d(n[0], n[1], n[2]) * Eigen::Quaterniond(n[6], n[3], n[4], n[5]).normalized();
}

// Each of six steps from the first pose has its own median.
Pose median_pose(const std::vector<Pose>& poses) {
  std::array<std::vector<double>, 6> steps;
  for (const Pose& pose : poses) {
    const Vector3 turn = rotation_vector(poses[0].linear().transpose() * pose.linear());
    for (int axis = 0; axis < 3; ++axis) {
      steps[axis].push_back(pose.translation()[axis]);
      steps[3 + axis].push_back(turn[axis]);
    }
  }
  Pose centre = poses[0];
  centre.translation() = Vector3(middle(steps[0]), middle(steps[1]), middle(steps[2]));
  centre.linear() = poses[0].linear() * rotation_from_vector({middle(steps[3]), middle(steps[4]), middle(steps[5])});
  return centre;
}

}  // namespace

void Agreement::add(const std::string& input, const ResultFacts& result) {
  if (result.scene_id.empty()) return;
  for (const CameraFacts& camera : result.cameras) {
    if (camera.verdict == "weak" || camera.verdict == "failed") continue;
    Estimate& estimate =
        cameras_[{result.scene_id, camera.serial.empty() ? camera.name : camera.serial}].emplace_back();
    std::ranges::copy(camera.pose, estimate.pose.begin());
    estimate.input = inputs_.size();
    estimate.is_fair = camera.verdict == "fair";
  }
  inputs_.push_back(input);
}

std::vector<CameraAgreement> Agreement::measure() const {
  std::vector<CameraAgreement> all;
  for (const auto& [key, estimates] : cameras_) {
    if (estimates.size() < 2) continue;
    std::vector<Pose> poses(estimates.size());
    std::ranges::transform(estimates, poses.begin(), pose_of, &Estimate::pose);
    const Pose centre = median_pose(poses);
    std::vector<double> millimetres;
    std::vector<double> angles;
    for (const Pose& pose : poses) {
      const PoseGap gap = gap_between(centre, pose);
      millimetres.push_back(1000 * gap.distance);
      angles.push_back(degrees(gap.angle));
    }
    const auto farthest = std::ranges::max_element(millimetres);
    const std::size_t fair = std::ranges::count_if(estimates, &Estimate::is_fair);
    all.push_back({key.first, key.second, poses.size(), fair, middle(millimetres), middle(angles), *farthest,
                   std::ranges::max(angles), inputs_[estimates[farthest - millimetres.begin()].input]});
  }
  std::ranges::stable_sort(all, std::greater(), &CameraAgreement::median_mm);
  return all;
}

}  // namespace rigfit::batch
