#include "core/robot/joint_curve.h"

#include <algorithm>

namespace rigfit {
namespace {

using Frames = std::vector<Motion::Frame>;

// The slope of the parabola through a frame and its neighbours, which need not be evenly spaced.
double speed_at(const Frames& frames, std::size_t frame, std::size_t joint) {
  const auto span = [&](std::size_t from) { return frames[from + 1].time - frames[from].time; };
  const auto slope = [&](std::size_t from) {
    return (frames[from + 1].joints[joint] - frames[from].joints[joint]) / span(from);
  };
  if (frame == 0) return slope(frame);
  if (frame + 1 == frames.size()) return slope(frame - 1);
  return (slope(frame - 1) * span(frame) + slope(frame) * span(frame - 1)) / (span(frame - 1) + span(frame));
}

}  // namespace

std::vector<double> joints_at(const Motion& motion, int frame, double delay) {
  const Frames& frames = motion.frames;
  if (!motion.timed) return frames[frame].joints;
  const double time = frames[frame].time + delay;
  if (time <= frames.front().time) return frames.front().joints;
  if (time >= frames.back().time) return frames.back().joints;
  const std::size_t next = std::ranges::upper_bound(frames, time, {}, &Motion::Frame::time) - frames.begin();
  const double span = frames[next].time - frames[next - 1].time;
  const double s = (time - frames[next - 1].time) / span;
  std::vector<double> joints = frames[next - 1].joints;
  for (std::size_t joint = 0; joint < joints.size(); ++joint) {
    const double bend = (1 - s) * speed_at(frames, next - 1, joint) - s * speed_at(frames, next, joint);
    joints[joint] += s * s * (3 - 2 * s) * (frames[next].joints[joint] - joints[joint]) + span * s * (1 - s) * bend;
  }
  return joints;
}

std::vector<Vector6> link_velocities(const Motion& motion, int frame, double delay, const RobotPosture& posture) {
  constexpr double kInstant = 1e-4;  // seconds
  std::vector<Vector6> velocities(posture.base_from_link.size(), Vector6::Zero());
  if (!motion.timed || velocities.empty() || motion.frames[frame].joints.empty()) return velocities;
  const std::vector<double> now = joints_at(motion, frame, delay);
  const std::vector<double> later = joints_at(motion, frame, delay + kInstant);
  for (std::size_t index = 0; index < velocities.size(); ++index) {
    const Link& link = motion.robot->tree.links[index];
    const std::optional<Pose>& pose = posture.base_from_link[index];
    Vector6& velocity = velocities[index];
    if (link.parent >= 0) velocity = velocities[link.parent];
    if (link.joint == JointType::fixed || !pose) continue;
    const double speed = link.multiplier * (later[link.variable] - now[link.variable]) / kInstant;
    if (!std::isfinite(speed)) continue;  // the joint was not recorded just after this
    const Vector3 along = speed * (pose->linear() * link.axis);
    velocity.head<3>() += link.joint == JointType::linear ? along : pose->translation().cross(along);
    if (link.joint == JointType::revolute) velocity.tail<3>() += along;
  }
  return velocities;
}

}  // namespace rigfit
