#pragma once

#include "core/markers/solve/joint_fit.h"

namespace rigfit::markers {

// The triangulated markers of one scene on moving links, weighed as the settings say.
std::vector<Target> reference_targets(const Problem& problem, int shot, const std::vector<ObservedMarker>& markers);

struct MethodResult {
  Values values;
  std::vector<std::optional<Method>> methods;  // by variable; none where its method has nothing to go on
};

// Each block by the method that the settings give it. `reprojection` holds that method's values.
MethodResult apply_methods(const Problem& problem, const std::vector<Target>& targets, const Values& reprojection);

}  // namespace rigfit::markers
