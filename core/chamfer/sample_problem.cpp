#include "core/chamfer/sample_problem.h"

#include "core/base/random.h"

namespace rigfit::chamfer {
namespace {

CloudIndex ground_seen_from(const Pose& camera_from_base, int count, Random& random) {
  std::vector<Eigen::Vector3f> points(count);
  for (Eigen::Vector3f& point : points) {
    const double x = random.uniform(-0.3, 0.3);
    const double y = random.uniform(-0.3, 0.3);
    point = (camera_from_base * Vector3(x, y, 0.08 * std::sin(11 * x) * std::cos(7 * y))).cast<float>();
  }
  return CloudIndex(std::move(points));
}

}  // namespace

Problem sample_problem(std::array<int, 3> points, int frames, std::uint64_t seed) {
  Random random(seed);
  const std::array truth{look_at({0.9, 0.5, 0.7}, Vector3::Zero()), look_at({0.8, -0.6, 0.6}, Vector3::Zero()),
                         pose_from_xyz_rpy({-0.07, 0.03, 0.02}, {-0.3, 0, -1.5})};
  Problem problem{.cameras = {{.name = "left"}, {.name = "right"}, {.name = "wrist", .mount = Mount::ee}}};
  for (int camera = 0; camera < 3; ++camera) {
    Vector6 error;
    for (double& value : error) value = random.normal(0, 0.01);
    problem.cameras[camera].start = truth[camera] * pose_from_step(error);
  }
  for (int frame = 0; frame < frames; ++frame) {
    const Pose base_from_ee = look_at({0.2, random.uniform(-0.2, 0.2), 0.8}, Vector3::Zero(), frame);
    for (int camera = 0; camera < 3; ++camera) {
      const Pose mount = problem.cameras[camera].mount == Mount::ee ? base_from_ee : Pose::Identity();
      problem.views.push_back(
          {camera, frame, mount, ground_seen_from((mount * truth[camera]).inverse(), points[camera], random)});
    }
  }
  return problem;
}

}  // namespace rigfit::chamfer
