#include "core/simulate/session/dressing.h"

#include "core/io/baked_robot.h"

namespace rigfit {
namespace {

constexpr int kCablePieces = 10;
constexpr double kCablePiece = 0.05;  // metres; long enough for them to overlap wherever the hand turns

Pose at(double x, double y, double z) { return Pose(Eigen::Translation3d(x, y, z)); }

const Parts& links() {
  static const Parts parts = [] {
    const RobotModel& robot = *droid_robot();
    const int flange = *robot.tree.find_link(kDroidFlange);
    Parts all;
    for (int link = 0; const LinkSurface& surface : robot.surfaces) {
      const Material material = robot.tree.descends_from(link, flange) ? Material::tool : Material::arm;
      all.push_back({.shape = std::make_shared<Shape>(surface.mesh), .material = material, .variety = link++});
    }
    return all;
  }();
  return parts;
}

Pose forearm_cable(const RobotPosture& posture) {
  return *posture.base_from_link[*droid_robot()->tree.find_link("link5")] * at(-0.062, 0.02, -0.1);
}

}  // namespace

Parts dressed_robot(const RobotPosture& posture, const Pose& ee_from_wrist_camera, bool grasping) {
  static const auto housing = std::make_shared<const Shape>(box_mesh({0.124, 0.03, 0.026}));
  static const auto cable = std::make_shared<const Shape>(cylinder_mesh(0.008, 0.28));
  static const auto held = std::make_shared<const Shape>(cylinder_mesh(0.017, 0.09));
  Parts parts = links();
  for (std::size_t link = 0; link < parts.size(); ++link) parts[link].base_from_part = *posture.base_from_link[link];
  parts.push_back({housing, *posture.base_from_ee * ee_from_wrist_camera * at(0.03, 0, -0.015), Material::tool});
  parts.push_back({cable, forearm_cable(posture), Material::tool});
  if (grasping) parts.push_back({held, *posture.base_from_ee * at(0, 0, 0.175), Material::object});
  return parts;
}

Parts camera_fittings(const RobotPosture& posture, const Pose& ee_from_wrist_camera) {
  static const auto bracket = std::make_shared<const Shape>(box_mesh({0.06, 0.045, 0.008}));
  static const auto piece = std::make_shared<const Shape>(cylinder_mesh(0.004, kCablePiece));
  const Pose camera = *posture.base_from_ee * ee_from_wrist_camera;
  Parts parts{
      {bracket, *posture.base_from_ee * at(-0.055, 0, ee_from_wrist_camera.translation().z() - 0.03), Material::tool}};
  const Vector3 from = camera * Vector3(0.03, 0, -0.055), to = forearm_cable(posture) * Vector3(0, 0, 0.12);
  const Vector3 bulge = camera * Vector3(0.03, -0.08, -0.2);
  for (int number = 0; number < kCablePieces; ++number) {
    const double t = number / (kCablePieces - 1.0);
    const Vector3 early = from + t * (bulge - from), late = bulge + t * (to - bulge);  // a quadratic Bezier curve
    const Pose pose = Eigen::Translation3d(early + t * (late - early)) *
                      Eigen::Quaterniond::FromTwoVectors(Vector3::UnitZ(), late - early);
    parts.push_back({piece, pose, Material::tool});
  }
  return parts;
}

}  // namespace rigfit
