#include "core/terms/depth/rig_state.h"

#include <algorithm>

#include "core/fit/rig_blocks.h"

namespace rigfit::surface {

void add_depth_correction(Parameters& parameters, int camera, const MountPriors& priors) {
  Eigen::VectorXd sigmas = Eigen::VectorXd::Constant(kDepthTerms, priors.disparity_warp);
  sigmas[kDepthScale] = priors.depth_scale;
  sigmas[kDepthOffset] = priors.depth_offset;
  sigmas[kDisparityBias] = priors.disparity_bias;
  parameters.add(vector_block(depth_block(camera), sigmas));
}

RigState starting_state(const Problem& problem) {
  RigState state = state_of(problem, {});
  for (std::size_t camera = 0; camera < problem.cameras.size(); ++camera) {
    if (!problem.views_of[camera].empty()) state.mount_from_camera[camera] = problem.cameras[camera].start;
  }
  return state;
}

RigState state_of(const Problem& problem, const Parameters& parameters) {
  RigState state;
  for (int camera = 0; camera < int(problem.cameras.size()); ++camera) {
    state.mount_from_camera.push_back(parameters.pose(pose_block(camera)));
    std::ranges::copy(parameters.values<kDepthTerms>(depth_block(camera)), state.depth.emplace_back().begin());
    state.time_offsets.push_back(time_offset_of(parameters, camera));
  }
  return state;
}

Parameters parameters_of(const Problem& problem, const RigState& state) {
  Parameters parameters;
  for (int camera = 0; camera < int(problem.cameras.size()); ++camera) {
    const std::optional<Pose>& pose = state.mount_from_camera[camera];
    if (!pose) continue;
    add_pose(parameters, camera, *pose, *pose, problem.priors(camera).start);
    add_delay(parameters, camera, problem.settings, state.time_offsets[camera]);
    add_depth_correction(parameters, camera, problem.priors(camera));
    parameters.at(depth_block(camera)).value =
        Eigen::VectorXd(Eigen::VectorXd::Map(state.depth[camera].data(), kDepthTerms));
  }
  return parameters;
}

}  // namespace rigfit::surface
