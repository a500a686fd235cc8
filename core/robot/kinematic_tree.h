#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/geometry/pose.h"

namespace rigfit {

enum class JointType { fixed, revolute, linear };

// One degree of freedom, which several links may follow. Angles are in radians.
struct Variable {
  std::string name;
  JointType type = JointType::revolute;
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
};

// parent_from_link = parent_from_joint * motion, by `multiplier * value + offset` about or along `axis`.
struct Link {
  std::string name;
  int parent = -1;  // none for the root
  Pose parent_from_joint = Pose::Identity();
  JointType joint = JointType::fixed;
  Vector3 axis = Vector3::UnitZ();  // of unit length
  int variable = -1;                // none for a fixed joint
  double multiplier = 1;
  double offset = 0;
};

struct KinematicTree {
  std::vector<Link> links;  // each after its parent
  std::vector<Variable> variables;

  std::optional<int> find_link(const std::string& name) const;
  std::optional<int> find_variable(const std::string& name) const;

  // Whether `link` is `ancestor` or hangs from it.
  bool descends_from(int link, int ancestor) const;

  // base_from_link for every link. Scalar may be an automatic-differentiation type.
  template <class Scalar>
  std::vector<PoseOf<Scalar>> link_poses(std::span<const Scalar> values) const {
    std::vector<PoseOf<Scalar>> poses;
    poses.reserve(links.size());
    for (const Link& link : links) {
      PoseOf<Scalar> pose = link.parent_from_joint.cast<Scalar>();
      if (link.joint != JointType::fixed) {
        const Scalar amount = link.multiplier * values[link.variable] + link.offset;
        if (link.joint == JointType::revolute) pose.rotate(Eigen::AngleAxis<Scalar>(amount, link.axis.cast<Scalar>()));
        if (link.joint == JointType::linear) pose.translate(amount * link.axis.cast<Scalar>());
      }
      poses.push_back(link.parent < 0 ? pose : poses[link.parent] * pose);
    }
    return poses;
  }
};

extern template std::vector<Pose> KinematicTree::link_poses(std::span<const double>) const;

}  // namespace rigfit
