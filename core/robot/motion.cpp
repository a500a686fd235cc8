#include "core/robot/motion.h"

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

// Cubic Hermite interpolation. Before the first frame and after the last, the robot stands still.
std::vector<double> joints_at(const Frames& frames, double time) {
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

}  // namespace

RobotPosture Motion::posture(int frame, double delay) const {
  RobotPosture result{.base_from_ee = frames[frame].base_from_ee};
  if (!robot) return result;
  result.base_from_link.resize(robot->tree.links.size());
  if (frames[frame].joints.size() != robot->tree.variables.size()) return result;
  const std::vector<double> joints = timed ? joints_at(frames, frames[frame].time + delay) : frames[frame].joints;
  for (std::size_t link = 0; const Pose& pose : robot->tree.link_poses<double>(joints)) {
    if (pose.matrix().allFinite()) result.base_from_link[link] = pose;
    ++link;
  }
  if (!result.base_from_ee && ee_link) result.base_from_ee = result.base_from_link[*ee_link];
  return result;
}

bool Motion::is_tool(int link) const {
  if (!ee_link || !robot->tree.descends_from(link, *ee_link)) return false;
  return link != *ee_link || robot->tree.links[link].joint == JointType::fixed;
}

}  // namespace rigfit
