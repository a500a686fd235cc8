#include "core/markers/solve/series.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/markers/solve/reprojection.h"

namespace rigfit::markers {
namespace {

// The least difference in one joint, over all poses that fit either scene.
double gap_in(const Variable& joint, int variable, const Reprojection& a, const Reprojection& b) {
  const auto poses = [](const Reprojection& fit) {
    std::vector<Values> all = fit.rivals;
    all.push_back(fit.cautious);
    return all;
  };
  double gap = HUGE_VAL;
  for (const Values& one : poses(a)) {
    for (const Values& other : poses(b))
      gap = std::min(gap, std::abs(difference(joint, one[variable], other[variable])));
  }
  return gap;
}

std::vector<std::string> changes_between(const Robot& robot, const std::vector<int>& turned, const Reprojection& a,
                                         const Reprojection& b) {
  std::vector<std::string> changes;
  for (int i = 0; i < int(robot.tree.variables.size()); ++i) {
    const Variable& joint = robot.tree.variables[i];
    const double gap = gap_in(joint, i, a, b);
    if (std::ranges::count(turned, i) > 0 || !(gap > std::hypot(a.bound[i], b.bound[i]))) continue;
    const Unit& unit = robot.unit_of(joint);
    changes.push_back(fmt::format("{} by {:.3g} {}", joint.name, gap / unit.size, unit.name));
  }
  return changes;
}

}  // namespace

std::optional<Warning> find_unnamed_motion(const Robot& robot, std::span<const Scene> scenes,
                                           const std::vector<int>& turned) {
  if (scenes.size() < 2) return std::nullopt;
  std::vector<Reprojection> fits;
  for (std::size_t later = 0; later < scenes.size(); ++later) {
    Problem alone(robot, scenes.subspan(later, 1), {});
    fits.push_back(fit_reprojection(alone));
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      const std::vector<std::string> changes = changes_between(robot, turned, fits[earlier], fits[later]);
      if (changes.empty()) continue;
      return Warning{"joint_moved",
                     fmt::format("only scene {} is used: joints that --turned does not name differ between {} and {} "
                                 "({}). Name them too, or hold them still and photograph again",
                                 scenes[0].name, scenes[earlier].name, scenes[later].name, fmt::join(changes, ", "))};
    }
  }
  return std::nullopt;
}

}  // namespace rigfit::markers
