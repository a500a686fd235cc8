#include "core/markers/evaluation.h"

#include <algorithm>

namespace rigfit::markers {
namespace {

// The middle of the box face, or else the marker, that is farthest from the link's origin.
Vector3 far_end(const Robot& robot, int link) {
  std::vector<Vector3> points{Vector3::Zero()};
  for (const Box& box : robot.staging.boxes) {
    for (int axis = 0; axis < 3 && box.link == link; ++axis) {
      points.emplace_back(box.centre + std::copysign(box.size[axis] / 2, box.centre[axis]) * Vector3::Unit(axis));
    }
  }
  for (const Marker& marker : robot.markers) {
    if (marker.link == link) points.emplace_back(marker.link_from_marker.translation());
  }
  return *std::ranges::max_element(points, {}, [](const Vector3& point) { return point.norm(); });
}

}  // namespace

std::vector<Landmark> landmarks_of(const Robot& robot) {
  const std::vector<Link>& links = robot.tree.links;
  std::set<int> wrists;
  std::vector<Landmark> landmarks;
  for (int tip = 0; tip < int(links.size()); ++tip) {
    if (std::ranges::count(links, tip, &Link::parent) > 0 || variables_moving(robot.tree, tip).empty()) continue;
    std::vector<int> turning;
    for (int link = tip; link >= 0; link = links[link].parent) {
      if (links[link].joint == JointType::revolute) turning.push_back(link);
    }
    // A revolute joint's origin belongs to its parent, so that it is known even where the joint is not.
    if (turning.size() > 2 && wrists.insert(turning[1]).second) {
      const Link& wrist = links[turning[1]];
      landmarks.push_back({"wrist (" + wrist.name + ")", wrist.parent, wrist.parent_from_joint.translation()});
    }
    landmarks.push_back({"fingertip (" + links[tip].name + ")", tip, far_end(robot, tip)});
  }
  return landmarks;
}

std::optional<double> landmark_error(const Robot& robot, const Landmark& landmark,
                                     const std::vector<std::optional<double>>& joints,
                                     const std::vector<double>& truth) {
  std::vector<double> values = truth;
  for (const int variable : variables_moving(robot.tree, landmark.link)) {
    if (!joints[variable]) return std::nullopt;
    values[variable] = *joints[variable];
  }
  const auto position = [&](const std::vector<double>& at) {
    return Vector3(robot.tree.link_poses<double>(at)[landmark.link] * landmark.point);
  };
  return (position(values) - position(truth)).norm();
}

}  // namespace rigfit::markers
