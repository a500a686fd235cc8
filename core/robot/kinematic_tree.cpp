#include "core/robot/kinematic_tree.h"

#include <algorithm>

namespace rigfit {
namespace {

template <class Named>
std::optional<int> index_of(const std::vector<Named>& items, const std::string& name) {
  const auto found = std::ranges::find(items, name, &Named::name);
  return found == items.end() ? std::nullopt : std::optional(int(found - items.begin()));
}

}  // namespace

std::optional<int> KinematicTree::find_link(const std::string& name) const { return index_of(links, name); }

std::optional<int> KinematicTree::find_variable(const std::string& name) const { return index_of(variables, name); }

bool KinematicTree::descends_from(int link, int ancestor) const {
  while (link > ancestor) link = links[link].parent;
  return link == ancestor;
}

template std::vector<Pose> KinematicTree::link_poses(std::span<const double>) const;

}  // namespace rigfit
