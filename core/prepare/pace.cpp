#include "core/prepare/pace.h"

#include <algorithm>

namespace rigfit {
namespace {

bool records_the_same(const Motion::Frame& a, const Motion::Frame& b) {
  return a.base_from_ee.has_value() == b.base_from_ee.has_value() &&
         std::ranges::equal(a.joints, b.joints, [](double x, double y) { return std::isnan(x) == std::isnan(y); });
}

std::optional<Pose> tip_of(const RobotPosture& posture) {
  std::optional<Pose> tip = posture.base_from_ee;
  for (auto link = posture.base_from_link.rbegin(); !tip && link != posture.base_from_link.rend(); ++link) tip = *link;
  return tip;
}

}  // namespace

std::optional<Motion> paced_along_path(const Motion& motion) {
  constexpr int kFewestFrames = 6;
  constexpr double kLeastPersistence = 0.2;  // of a step's direction; between unrelated poses it is -0.5
  const int count = int(motion.frames.size());
  if (motion.timed || count < kFewestFrames) return std::nullopt;
  double length = 0, squares = 0, onwards = 0;
  Vector3 place = Vector3::Zero(), last_step = Vector3::Zero();
  for (int frame = 0; frame < count; ++frame) {
    const std::optional<Pose> tip = tip_of(motion.posture(frame));
    if (!tip || !records_the_same(motion.frames[0], motion.frames[frame])) return std::nullopt;
    const Vector3 step = frame > 0 ? Vector3(tip->translation() - place) : Vector3::Zero();
    length += step.norm();
    squares += step.squaredNorm();
    onwards += step.dot(last_step);
    place = tip->translation();
    last_step = step;
  }
  if (onwards <= kLeastPersistence * squares) return std::nullopt;
  Motion paced = motion;
  paced.timed = true;
  for (int frame = 0; frame < count; ++frame) paced.frames[frame].time = frame * length / (count - 1) / kUsualSpeed;
  return paced;
}

}  // namespace rigfit
