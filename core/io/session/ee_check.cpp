#include "core/io/session/ee_check.h"

#include <fmt/format.h>

#include "core/base/evenly_spaced.h"
#include "core/base/statistics.h"
#include "core/depth/result.h"

namespace rigfit {
namespace {

struct BothPoses {
  Pose recorded;
  Pose by_joints;
};

std::vector<BothPoses> both_poses(const Motion& motion, int link) {
  constexpr int kFrames = 50;
  std::vector<int> frames;
  for (int frame = 0; frame < std::ssize(motion.frames); ++frame) {
    if (motion.frames[frame].base_from_ee && !motion.frames[frame].joints.empty()) frames.push_back(frame);
  }
  std::vector<BothPoses> poses;
  for (const int frame : evenly_spaced(frames, kFrames)) {
    const RobotPosture posture = motion.posture(frame);
    if (posture.base_from_link[link]) poses.push_back({*posture.base_from_ee, *posture.base_from_link[link]});
  }
  return poses;
}

// The median, since the two may be logged at slightly different times.
PoseGap usual_gap(const std::vector<BothPoses>& poses, const Pose& before, const Pose& after) {
  std::vector<double> distances, angles;
  for (const BothPoses& both : poses) {
    const PoseGap gap = gap_between(both.recorded, before * both.by_joints * after);
    distances.push_back(gap.distance);
    angles.push_back(gap.angle);
  }
  return {median(distances), median(angles)};
}

// A controller's own calibration differs from a URDF by a few millimetres.
bool is_small(const PoseGap& gap) { return gap.distance <= kPromise.distance && gap.angle <= kPromise.angle; }

std::string in_words(const PoseGap& gap) {
  return fmt::format("{:.0f} mm and {:.1f} degrees", 1000 * gap.distance, degrees(gap.angle));
}

// The step from the link to the recorded pose, if that is the same in all frames.
std::optional<Pose> tool_step(const std::vector<BothPoses>& poses) {
  const Pose step = poses[0].by_joints.inverse() * poses[0].recorded;
  return is_small(usual_gap(poses, Pose::Identity(), step)) ? std::optional(step) : std::nullopt;
}

[[noreturn]] void refuse(const JsonInput& frames, const std::vector<BothPoses>& poses, const std::string& link) {
  const Pose same = Pose::Identity(), base_step = poses[0].recorded * poses[0].by_joints.inverse();
  const std::optional<Pose> tool = tool_step(poses);
  const PoseGap by_base = usual_gap(poses, base_step, same);
  std::string cause = fmt::format("lies {} from where the joints put {}, and differently in each frame",
                                  in_words(usual_gap(poses, same, same)), link);
  std::string remedy = "Check the URDF, the joints' names and signs, and that both are of the same instant";
  if (is_small(by_base) && (!tool || by_base.distance < usual_gap(poses, same, *tool).distance)) {
    cause = fmt::format("is in another base frame than the URDF's, {} from it", in_words(gap_between(same, base_step)));
    remedy = "Give it in the frame of the URDF's root link";
  } else if (tool) {
    cause =
        fmt::format("is of another frame on the tool than {}, {} from it", link, in_words(gap_between(same, *tool)));
    remedy = R"(Name the link that it is for as "ee_link")";
  }
  frames.fail(R"(have a "T_base_ee" that )" + cause, remedy + R"(, or remove "T_base_ee")", ErrorCode::mismatch);
}

}  // namespace

void expect_ee_agrees(const Motion& motion, const JsonInput& frames) {
  if (!motion.robot) return;
  const std::vector<Link>& links = motion.robot->tree.links;
  if (motion.ee_link) {
    const std::vector<BothPoses> poses = both_poses(motion, *motion.ee_link);
    if (poses.empty() || is_small(usual_gap(poses, Pose::Identity(), Pose::Identity()))) return;
    refuse(frames, poses, links[*motion.ee_link].name);
  }
  // With no link named, any frame that is fixed to one will do.
  std::vector<BothPoses> last;
  std::string name;
  for (int link = 0; link < std::ssize(links); ++link) {
    std::vector<BothPoses> poses = both_poses(motion, link);
    if (poses.empty() || tool_step(poses)) return;
    last = std::move(poses);
    name = links[link].name;
  }
  refuse(frames, last, name);
}

}  // namespace rigfit
