#include "core/search/depth/comparer.h"

#include "core/prepare/sampling.h"

namespace rigfit::surface {
namespace {

// What a wrist camera sees within this distance is mostly the tool, which goes along with it and so fits no other view.
double tool_reach(const Motion& motion, const RobotPosture& posture) {
  constexpr double kBracket = 1.2;  // the camera is a little further from the tool's tip than the flange is
  double reach = 0;
  for (int link = 0; link < int(posture.base_from_link.size()); ++link) {
    const Eigen::AlignedBox3f& bounds = motion.robot->surfaces[link].bounds;
    if (!motion.is_tool(link) || !posture.base_from_link[link] || bounds.isEmpty()) continue;
    const Vector3 centre = *posture.base_from_link[link] * Vector3(bounds.center().cast<double>());
    reach = std::max(reach, (centre - posture.base_from_ee->translation()).norm() + bounds.diagonal().norm() / 2);
  }
  return kBracket * reach;
}

}  // namespace

std::vector<int> Comparer::partners(int view) const {
  constexpr std::size_t kMaxPartners = 3;
  std::vector<int> found;
  for (int camera = 0; camera < int(problem_.cameras.size()) && found.size() < kMaxPartners; ++camera) {
    if (camera != problem_.views[view].camera && known_.mount_from_camera[camera] &&
        !workspace_.views_of(camera).empty()) {
      found.push_back(workspace_.nearest_view(camera, view));
    }
  }
  return found;
}

Side Comparer::searched(int view) const {
  const View& own = problem_.views[view];
  if (!problem_.on_wrist(own.camera)) return {view, Pose::Identity(), true};
  return {view, *posture_of(problem_, own, known_).base_from_ee, true};
}

Side Comparer::placed(int view) const {
  return {view, searched(view).base_from_side * *known_.mount_from_camera[problem_.views[view].camera]};
}

CloudData Comparer::light_cloud(int view) const {
  constexpr int kScenePoints = 256;
  const View& own = problem_.views[view];
  std::vector<Surfel> points = own.points;
  const double nearest = problem_.on_wrist(own.camera) ? tool_reach(problem_.motion, problem_.posture(own, 0)) : 0;
  std::erase_if(points, [&](const Surfel& surfel) { return surfel.point.norm() < nearest; });
  return workspace_.add_cloud(balanced_sample(points, kScenePoints));
}

Comparison Comparer::compare_with_robot(const std::vector<Surfel>& in_base_frame, int view) const {
  return {workspace_.add_cloud(in_base_frame), {}, searched(view)};
}

}  // namespace rigfit::surface
