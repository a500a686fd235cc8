#include "core/depth/surface/unknowns.h"

#include <algorithm>

namespace rigfit::surface {
namespace {

Vector6 sigmas_of(const PoseGap& gap) {
  Vector6 sigmas;
  sigmas.head<3>().setConstant(gap.distance);
  sigmas.tail<3>().setConstant(gap.angle);
  return sigmas;
}

}  // namespace

Unknowns::Unknowns(const Problem& problem, RigState state, const std::vector<std::optional<Pose>>& starts)
    : problem_(problem), state_(std::move(state)) {
  if (problem.motion.robot) find_parts();
  Eigen::VectorXd sigmas = Eigen::VectorXd::Ones(parts_index() + 6 * std::ssize(parts_));
  for (int camera = 0; camera < cameras(); ++camera) {
    const MountPriors& priors = problem.priors(camera);
    const Pose found = state_.mount_from_camera[camera].value_or(Pose::Identity());
    starts_.push_back(starts[camera].value_or(found));
    sigmas.segment<6>(pose_index(camera)) = sigmas_of(priors.start);
    auto depth = sigmas.segment<kDepthTerms>(depth_index(camera));
    depth.setConstant(priors.disparity_warp);
    depth[kDepthScale] = priors.depth_scale;
    depth[kDepthOffset] = priors.depth_offset;
    depth[kDisparityBias] = priors.disparity_bias;
  }
  sigmas[time_index()] = problem.settings.time_offset;
  sigmas.segment<2>(time_index() + 1).setConstant(problem.settings.shell_error);
  prior_weights_ = sigmas.array().square().inverse();
  weigh_parts();
}

// A part that lies far from its model is covered or replaced, so its prior has Student's long tails.
void Unknowns::weigh_parts() {
  constexpr double kFreedom = 4;
  for (const Part& part : parts_) {
    const bool is_tool = problem_.motion.is_tool(part.link);
    const Vector6 weights =
        sigmas_of(is_tool ? problem_.settings.tool_error : problem_.settings.link_error).cwiseAbs2().cwiseInverse();
    const double squared_sigmas = step_of(part.offset).cwiseAbs2().dot(weights);
    prior_weights_.segment<6>(part_index(part.link)) =
        weights * std::min(1.0, (kFreedom + 6) / (kFreedom + squared_sigmas));
  }
}

void Unknowns::find_parts() {
  const Motion& motion = problem_.motion;
  std::optional<int> tool;
  for (int link = 0; link < int(motion.robot->surfaces.size()); ++link) {
    const LinkSurface& surface = motion.robot->surfaces[link];
    part_of_.push_back(tool && motion.is_tool(link) ? *tool : int(parts_.size()));
    if (surface.surfels.empty() || part_of_.back() < int(parts_.size())) continue;
    if (motion.is_tool(link)) tool = part_of_.back();
    parts_.push_back({link, pose_from_xyz_rpy(surface.bounds.center().cast<double>())});
  }
}

std::vector<int> Unknowns::arm_shift_indices() const {
  std::vector<int> indices;
  for (const Part& part : parts_) {
    for (int axis = 0; axis < 3 && !problem_.motion.is_tool(part.link); ++axis)
      indices.push_back(part_index(part.link) + axis);
  }
  return indices;
}

Pose Unknowns::base_from_part(int link, const RobotPosture& posture) const {
  const Part& part = parts_[part_of_[link]];
  return posture.base_from_link[part.link].value_or(*posture.base_from_link[link]) * part.link_from_part;
}

Eigen::VectorXd Unknowns::deviation() const {
  Eigen::VectorXd result = Eigen::VectorXd::Zero(size());
  for (int camera = 0; camera < cameras(); ++camera) {
    if (const std::optional<Pose>& pose = state_.mount_from_camera[camera]) {
      result.segment<6>(pose_index(camera)) = -step_of(pose->inverse() * starts_[camera]);
    }
    std::ranges::copy(state_.depth[camera], &result[depth_index(camera)]);
  }
  result[time_index()] = state_.time_offset;
  result.segment<2>(time_index() + 1) = swells_;
  for (const Part& part : parts_) result.segment<6>(part_index(part.link)) = step_of(part.offset);
  return result;
}

void Unknowns::apply(const Eigen::VectorXd& step) {
  for (int camera = 0; camera < cameras(); ++camera) {
    if (std::optional<Pose>& pose = state_.mount_from_camera[camera]) {
      pose = *pose * pose_from_step(step.segment<6>(pose_index(camera)));
    }
    for (int term = 0; term < kDepthTerms; ++term) state_.depth[camera][term] += step[depth_index(camera) + term];
  }
  state_.time_offset += step[time_index()];
  swells_ += step.segment<2>(time_index() + 1);
  for (Part& part : parts_) part.offset = pose_from_step(step.segment<6>(part_index(part.link))) * part.offset;
  weigh_parts();
}

}  // namespace rigfit::surface
