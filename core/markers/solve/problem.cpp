#include "core/markers/solve/problem.h"

#include <algorithm>

namespace rigfit::markers {
namespace {

void add_copy_of_links(const KinematicTree& original, const std::vector<int>& turned, KinematicTree& tree) {
  const int first_link = int(tree.links.size());
  const int first_variable = int(tree.variables.size());
  for (const int variable : turned) tree.variables.push_back(original.variables[variable]);
  for (Link link : original.links) {
    if (link.parent >= 0) link.parent += first_link;
    const auto own = std::ranges::find(turned, link.variable);
    if (own != turned.end()) link.variable = first_variable + int(own - turned.begin());
    tree.links.push_back(link);
  }
}

}  // namespace

Problem::Problem(Robot robot_model, std::span<const Scene> scenes, const std::vector<int>& turned)
    : robot(std::move(robot_model)), tree(robot.tree) {
  for (int link = 0; link < int(tree.links.size()); ++link) {
    if (tree.links[link].variable >= 0 && tree.links[link].parent >= 0) jointed_links.push_back(link);
  }
  for (int shot = 0; shot < int(scenes.size()); ++shot) {
    if (shot > 0) add_copy_of_links(robot.tree, turned, tree);
    for (View view : scenes[shot].views) {
      if (shot > 0) view.name = scenes[shot].name + "/" + view.name;
      view.shot = shot;
      views.push_back(std::move(view));
    }
  }
}

bool Problem::update_sightings() {
  sightings = sightings_in(robot, views);
  std::erase_if(sightings, [&](const Sighting& seen) {
    return !views[seen.view].camera.world_from_camera || markers_left_out.contains(seen.marker);
  });
  return !sightings.empty();
}

}  // namespace rigfit::markers
