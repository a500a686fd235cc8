#include "core/fit/rig_blocks.h"

#include "core/fit/faults.h"
#include "core/robot/joint_offsets.h"

namespace rigfit {
namespace {

Eigen::VectorXd one_number(double value) { return Eigen::VectorXd::Constant(1, value); }

Vector6 sigmas_of(const PoseGap& gap) {
  return {gap.distance, gap.distance, gap.distance, gap.angle, gap.angle, gap.angle};
}

}  // namespace

void add_pose(Parameters& parameters, int camera, const Pose& value, const Pose& prior_mean, const PoseGap& sigma) {
  parameters.add({pose_block(camera), value, prior_mean, sigmas_of(sigma)});
}

void add_delay(Parameters& parameters, int camera, const SurfaceSettings& settings, double start) {
  parameters.add({shared_delay_block(), one_number(start), one_number(0), one_number(settings.time_offset)});
  const double own = start - parameters.values<1>(shared_delay_block())[0];
  parameters.add({delay_block(camera), one_number(own), one_number(0), one_number(settings.camera_time_offset)});
}

double time_offset_of(const Parameters& parameters, int camera) {
  return parameters.values<1>(shared_delay_block())[0] + parameters.values<1>(delay_block(camera))[0];
}

void add_lens(Parameters& parameters, int camera, double focal_sigma, double centre_sigma) {
  parameters.add(vector_block(lens_block(camera), Vector3(focal_sigma, centre_sigma, centre_sigma)));
}

Pinhole corrected_lens(const Pinhole& lens, int width, const Vector3& correction) {
  const double scale = std::exp(correction[0]);
  return {scale * lens.fx, scale * lens.fy, lens.cx + width * correction[1], lens.cy + width * correction[2]};
}

void add_joint_offsets(Parameters& parameters, const Motion& motion, const SurfaceSettings& settings) {
  constexpr double kWorst = 30;  // times the usual
  constexpr double kOdds = 0.1;
  const int count = int(inner_joints(motion).size());
  if (count == 0) return;
  Block block = vector_block(joints_block(), Eigen::VectorXd::Constant(count, settings.joint_error));
  allow_fault(block, 0, count, kWorst, kOdds);
  parameters.add(std::move(block));
}

std::vector<double> joint_offsets_of(const Parameters& parameters, const Motion& motion) {
  const std::optional<int> block = parameters.find(joints_block());
  if (!block) return {};
  const auto& values = std::get<Eigen::VectorXd>(parameters.blocks()[*block].value);
  std::vector<double> offsets(motion.robot->tree.variables.size());
  for (int i = 0; const int variable : inner_joints(motion)) offsets[variable] = values[i++];
  return offsets;
}

int leading_link(const Motion& motion, int link) {
  if (!motion.is_tool(link)) return link;
  for (int first = *motion.ee_link; first < link; ++first) {
    if (motion.is_tool(first) && !motion.robot->surfaces[first].surfels.empty()) return first;
  }
  return link;
}

std::optional<Pose> tool_offset_of(const Parameters& parameters, const Motion& motion) {
  const RobotPosture posture = motion.posture(0);
  for (int link = 0; link < std::ssize(posture.base_from_link) && posture.base_from_ee; ++link) {
    if (!motion.is_tool(link) || !posture.base_from_link[link] || !parameters.find({"part", link})) continue;
    const Pose ee_from_part = posture.base_from_ee->inverse() * *posture.base_from_link[link] *
                              Eigen::Translation3d(motion.robot->surfaces[link].bounds.center().cast<double>());
    return ee_from_part * pose_from_step(parameters.values<6>(part_block(motion, link))) * ee_from_part.inverse();
  }
  return std::nullopt;
}

void add_link(Parameters& parameters, const Motion& motion, int link, const SurfaceSettings& settings) {
  parameters.add(vector_block(swell_block(motion, link), one_number(settings.shell_error)));
  Block part = vector_block(part_block(motion, link),
                            sigmas_of(motion.is_tool(link) ? settings.tool_error : settings.link_error));
  part.tail_freedom = 4;  // a part that lies far from its model is covered or replaced
  parameters.add(std::move(part));
}

}  // namespace rigfit
