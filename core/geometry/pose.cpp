#include "core/geometry/pose.h"

#include <cmath>

namespace rigfit {

Pose pose_from_xyz_rpy(const Vector3& xyz, const Vector3& rpy) {
  Pose pose = Pose::Identity();
  pose.translation() = xyz;
  pose.linear() = rotation_from_vector({0, 0, rpy.z()}) * rotation_from_vector({0, rpy.y(), 0}) *
                  rotation_from_vector({rpy.x(), 0, 0});
  return pose;
}

Vector3 rpy_of(const Matrix3& rotation) { return rotation.canonicalEulerAngles(2, 1, 0).reverse(); }

Matrix3 rotation_from_vector(const Vector3& axis_times_angle) {
  const double angle = axis_times_angle.norm();
  if (angle == 0) return Matrix3::Identity();
  return Eigen::AngleAxisd(angle, axis_times_angle / angle).toRotationMatrix();
}

Vector3 rotation_vector(const Matrix3& rotation) {
  const Eigen::AngleAxisd turn(rotation);
  return turn.angle() * turn.axis();
}

Matrix3 cross_matrix(const Vector3& vector) { return vector.asSkewSymmetric(); }

Pose pose_from_step(const Vector6& step) {
  Pose pose = Pose::Identity();
  pose.translation() = step.head<3>();
  pose.linear() = rotation_from_vector(step.tail<3>());
  return pose;
}

Vector6 step_of(const Pose& pose) {
  Vector6 step;
  step.head<3>() = pose.translation();
  step.tail<3>() = rotation_vector(pose.linear());
  return step;
}

Matrix6 adjoint(const Pose& a_from_b) {
  Matrix6 result = Matrix6::Zero();
  result.topLeftCorner<3, 3>() = result.bottomRightCorner<3, 3>() = a_from_b.linear();
  result.topRightCorner<3, 3>() = cross_matrix(a_from_b.translation()) * a_from_b.linear();
  return result;
}

Pose look_at(const Vector3& eye, const Vector3& target, double roll) {
  const Vector3 ahead = (target - eye).normalized();
  const Vector3 right = ahead.cross(Vector3::UnitZ()).normalized();
  Pose pose = pose_from_xyz_rpy(eye);
  pose.linear().col(0) = right;
  pose.linear().col(1) = ahead.cross(right);
  pose.linear().col(2) = ahead;
  return pose * pose_from_xyz_rpy(Vector3::Zero(), {0, 0, roll});
}

PoseGap gap_between(const Pose& a, const Pose& b) {
  const Vector6 step = step_of(a.inverse() * b);
  return {step.head<3>().norm(), step.tail<3>().norm()};
}

}  // namespace rigfit
