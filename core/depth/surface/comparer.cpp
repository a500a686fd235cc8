#include "core/depth/surface/comparer.h"

#include "core/depth/surface/sampling.h"

namespace rigfit::surface {

Comparer::Comparer(Workspace& workspace, RigState known)
    : workspace_(workspace), problem_(workspace.problem()), known_(std::move(known)), clouds_(problem_.views.size()) {}

std::vector<int> Comparer::partners(int view) const {
  constexpr std::size_t kMaxPartners = 3;
  std::vector<int> found;
  for (int camera = 0; camera < int(problem_.cameras.size()) && found.size() < kMaxPartners; ++camera) {
    if (camera != problem_.views[view].camera && known_.mount_from_camera[camera]) {
      found.push_back(problem_.nearest_view(camera, problem_.views[view]));
    }
  }
  return found;
}

Side Comparer::searched(int view) const {
  const View& own = problem_.views[view];
  if (!problem_.on_wrist(own.camera)) return {view, Pose::Identity(), true};
  return {view, *problem_.posture(own, known_.time_offset).base_from_ee, true};
}

Side Comparer::placed(int view) const {
  return {view, searched(view).base_from_side * *known_.mount_from_camera[problem_.views[view].camera]};
}

Comparison Comparer::compare(const Side& source, const Side& target) {
  constexpr int kScenePoints = 256;
  std::optional<CloudData>& cloud = clouds_[*source.view];
  if (!cloud) cloud = workspace_.add_cloud(balanced_sample(problem_.views[*source.view].points, kScenePoints));
  return {*cloud, source, target};
}

Comparison Comparer::compare_with_robot(const std::vector<Surfel>& in_base_frame, int view) {
  return {workspace_.add_cloud(in_base_frame), {}, searched(view)};
}

}  // namespace rigfit::surface
