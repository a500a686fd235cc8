#pragma once

#include <Eigen/Geometry>
#include <numbers>

namespace rigfit {

using Vector3 = Eigen::Vector3d;
using Matrix3 = Eigen::Matrix3d;
using Vector6 = Eigen::Matrix<double, 6, 1>;
using Matrix6 = Eigen::Matrix<double, 6, 6>;

// A rigid transform. One named `a_from_b` maps points in frame b to frame a.
template <class Scalar>
using PoseOf = Eigen::Transform<Scalar, 3, Eigen::Isometry>;
using Pose = PoseOf<double>;

constexpr double radians(double angle) { return angle * std::numbers::pi / 180; }
constexpr double degrees(double angle) { return angle * 180 / std::numbers::pi; }

// R = Rz(yaw) Ry(pitch) Rx(roll), as in URDF and DROID.
Pose pose_from_xyz_rpy(const Vector3& xyz, const Vector3& rpy = Vector3::Zero());
Vector3 rpy_of(const Matrix3& rotation);

Matrix3 rotation_from_vector(const Vector3& axis_times_angle);
Vector3 rotation_vector(const Matrix3& rotation);
Matrix3 cross_matrix(const Vector3& vector);

// A step is a translation and then a rotation vector; the two functions invert each other.
Pose pose_from_step(const Vector6& step);
Vector6 step_of(const Pose& pose);

// Maps a small step in frame b to the same motion in frame a.
Matrix6 adjoint(const Pose& a_from_b);

// world_from_camera for a camera that looks along +z with y down, in a world whose z is up.
Pose look_at(const Vector3& eye, const Vector3& target, double roll = 0);

struct PoseGap {
  double distance = 0;  // between the origins
  double angle = 0;     // radians between the orientations
};
PoseGap gap_between(const Pose& a, const Pose& b);

}  // namespace rigfit
