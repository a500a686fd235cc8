#include "core/depth/frame_choice.h"

#include <algorithm>

namespace rigfit {
namespace {

constexpr double kLever = 0.4;           // metres; a turn counts as the shift that it gives a point this far away
constexpr double kJointLever = 0.05;     // the same for each joint, which tells apart postures with one flange pose
constexpr double kWholeDuration = 0.02;  // metres that the recording's first and last frames count as apart

// A point in a space where distance is how different two frames are.
Eigen::VectorXd describe(const Motion& motion, int frame) {
  const int joints = motion.robot ? int(motion.robot->tree.variables.size()) : 0;
  Eigen::VectorXd description = Eigen::VectorXd::Zero(13 + joints);
  if (const auto ee = motion.posture(frame).base_from_ee) {
    description.head<3>() = ee->translation();
    description.segment<9>(3) = ee->linear().reshaped() * (kLever / std::numbers::sqrt2);
  }
  description[12] = kWholeDuration * frame / double(motion.frames.size());
  const std::vector<double>& values = motion.frames[frame].joints;
  for (int joint = 0; joint < std::min(joints, int(values.size())); ++joint) {
    description[13 + joint] = std::isnan(values[joint]) ? 0 : kJointLever * values[joint];
  }
  return description;
}

}  // namespace

std::vector<int> frames_by_pose_variety(const Motion& motion, const std::vector<int>& candidates, int count) {
  if (candidates.empty()) return {};
  std::vector<Eigen::VectorXd> points(candidates.size());
  std::ranges::transform(candidates, points.begin(), [&](int frame) { return describe(motion, frame); });
  std::vector<double> distances(points.size(), std::numeric_limits<double>::infinity());
  std::vector<int> chosen;
  for (std::size_t next = points.size() / 2; chosen.size() < std::min<std::size_t>(count, points.size());) {
    chosen.push_back(candidates[next]);
    for (std::size_t i = 0; i < points.size(); ++i) {
      distances[i] = std::min(distances[i], (points[i] - points[next]).squaredNorm());
    }
    next = std::ranges::max_element(distances) - distances.begin();
  }
  return chosen;
}

std::vector<int> with_key_frames(const Session& session, std::vector<int> ranked, int wanted) {
  const auto video = std::ranges::find_if(session.depth, [](const auto& stream) { return !stream.key_frames.empty(); });
  if (video == session.depth.end()) return ranked;
  std::vector<int> keys = video->key_frames;
  for (const DepthStream& stream : session.depth) {
    std::erase_if(keys, [&](int key) {
      if (stream.key_frames.empty()) return !stream.exposures.empty() && !stream.exposures.contains(key);
      return !std::ranges::binary_search(stream.key_frames, key);
    });
  }
  const int reach = int(video->exposures.size()) / (2 * wanted);
  for (int place = 0; place < std::min(wanted, int(ranked.size())) && !keys.empty(); ++place) {
    const auto distance = [&](int key) { return std::abs(key - ranked[place]); };
    const auto nearest = std::ranges::min_element(keys, {}, distance);
    if (distance(*nearest) > reach) continue;
    std::ranges::replace(ranked, *nearest, int(ranked[place]));
    ranked[place] = *nearest;
    keys.erase(nearest);
  }
  return ranked;
}

void expect_read(const Session& session, std::size_t camera, int frame) {
  const DepthStream& stream = session.depth[camera];
  if (stream.expect && stream.exposures.contains(frame)) stream.expect(frame);
}

}  // namespace rigfit
