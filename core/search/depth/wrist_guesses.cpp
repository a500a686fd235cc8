#include "core/search/depth/wrist_guesses.h"

#include <Eigen/Cholesky>
#include <algorithm>

#include "core/base/random.h"
#include "core/search/depth/voting.h"

namespace rigfit::surface {
namespace {

// Where the wrist was, and the middle of what its camera saw from there.
struct Gaze {
  Pose base_from_ee;
  Vector3 centre;
};

Gaze gaze_of(const Problem& problem, const View& view) {
  Vector3 sum = Vector3::Zero();
  for (const Surfel& surfel : view.points) sum += surfel.point.cast<double>();
  return {*problem.posture(view, 0).base_from_ee, sum / double(view.points.size())};
}

struct GazeFit {
  Pose mount;
  double spread = 0;
};

// The mount with this rotation that brings the gazes closest to one place. Where the wrist's turns leave it open, the
// camera is taken to be at the flange.
GazeFit fit_gazes(const std::vector<Gaze>& gazes, const Matrix3& rotation) {
  constexpr double kTowardsFlange = 0.01;
  Matrix6 normal = Matrix6::Zero();
  normal.diagonal().head<3>().setConstant(kTowardsFlange);
  Vector6 right = Vector6::Zero();
  double squares = 0;
  for (const Gaze& gaze : gazes) {
    Eigen::Matrix<double, 3, 6> by_mount_and_place;
    by_mount_and_place << -gaze.base_from_ee.linear(), Matrix3::Identity();
    const Vector3 seen = gaze.base_from_ee * (rotation * gaze.centre);
    normal += by_mount_and_place.transpose() * by_mount_and_place;
    right += by_mount_and_place.transpose() * seen;
    squares += seen.squaredNorm();
  }
  const Vector6 solution = normal.llt().solve(right);
  return {pose_from_xyz_rpy(solution.head<3>()) * Pose(rotation), squares - solution.dot(right)};
}

std::vector<Pose> mounts_by_gaze(const std::vector<Gaze>& gazes) {
  constexpr int kTried = 3000;  // leaves a rotation about 10 degrees from the nearest
  constexpr int kKept = 40;
  Random random(1);
  std::vector<GazeFit> fits(kTried);
  for (GazeFit& fit : fits) {
    const Eigen::Quaterniond turn{random.normal(), random.normal(), random.normal(), random.normal()};
    fit = fit_gazes(gazes, turn.normalized().toRotationMatrix());
  }
  std::ranges::partial_sort(fits, fits.begin() + kKept, {}, &GazeFit::spread);
  std::vector<Pose> mounts(kKept);
  std::transform(fits.begin(), fits.begin() + kKept, mounts.begin(), [](const GazeFit& fit) { return fit.mount; });
  return mounts;
}

}  // namespace

std::vector<Pose> sideways_guesses(const Pose& mount, double range) {
  std::vector<Pose> guesses{mount};
  for (const auto& [radius, count] : {std::pair(0.45, 6), std::pair(0.9, 12)}) {
    for (int i = 0; i < count; ++i) {
      const double angle = radians(360) * i / count;
      guesses.push_back(mount * pose_from_xyz_rpy(radius * range * Vector3(std::cos(angle), std::sin(angle), 0)));
    }
  }
  return guesses;
}

std::optional<Pose> modelled_mount(const Problem& problem, int camera, int frame) {
  const Motion& motion = problem.motion;
  const auto link = motion.robot ? motion.robot->tree.find_link(problem.cameras[camera].name) : std::nullopt;
  if (!link || !motion.is_tool(*link)) return std::nullopt;
  const RobotPosture posture = motion.posture(frame);
  if (posture.base_from_link.empty() || !posture.base_from_link[*link]) return std::nullopt;
  return posture.base_from_ee->inverse() * *posture.base_from_link[*link];
}

std::vector<Pose> mounts_from_views(const Problem& problem, std::span<const int> views) {
  std::vector<Gaze> gazes;
  for (const int view : views) gazes.push_back(gaze_of(problem, problem.views[view]));
  std::vector<Pose> mounts = mounts_by_gaze(gazes);
  for (const Matrix3& base_from_camera : level_rotations(problem.views[views[0]].points)) {
    mounts.emplace_back(Matrix3(gazes[0].base_from_ee.linear().transpose() * base_from_camera));
  }
  return mounts;
}

}  // namespace rigfit::surface
