#include "core/markers/study.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/markers/joints.h"

namespace rigfit::markers {
namespace {

constexpr int kFullyStudied = 8;  // cameras
// As many subsets as those have of any one size, and as many views as such subsets hold together.
constexpr std::size_t kMaxSubsets = 70;
constexpr std::size_t kViewsOfASize = 280;

using Subset = std::vector<char>;

// A larger rig is studied at 3, 4, 6, 8, 16, 32 and all its cameras, since one camera more soon changes little.
int next_size(int size, int cameras) {
  if (cameras <= kFullyStudied || size == kFewestStudiedCameras || size == cameras) return size + 1;
  return std::min(size < kFullyStudied ? size + 2 : 2 * size, cameras);
}

std::vector<Subset> subsets_of(std::size_t cameras, std::size_t size) {
  const std::size_t most = std::min(kMaxSubsets, kViewsOfASize / size);
  Subset subset(cameras);
  std::fill_n(subset.begin(), size, 1);
  std::set<Subset> subsets{subset};
  while (subsets.size() <= most && std::ranges::prev_permutation(subset).found) subsets.insert(subset);
  if (subsets.size() > most) {
    Random random(size);
    for (subsets.clear(); subsets.size() < most; subsets.insert(subset)) random.shuffle(subset);
  }
  return {subsets.begin(), subsets.end()};
}

void add(const Robot& robot, const RobotState& state, const std::vector<double>& truth, StudyTally& tally) {
  ++tally.runs;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const JointState& joint = state.joints[i];
    const Variable& variable = robot.tree.variables[i];
    ++tally.joints;
    if (!joint.value) continue;
    const double error = std::abs(difference(variable, *joint.value, truth[i])) / promise_of(variable);
    (variable.type == JointType::linear ? tally.millimetres : tally.degrees).push_back(error);
    tally.trusted += joint.trusted();
    tally.broken_promises += joint.trusted() && error > 1;
  }
}

}  // namespace

void study_subsets(const Robot& robot, const std::vector<View>& views, const std::vector<double>& truth,
                   std::map<int, StudyTally>& by_count) {
  for (int size = kFewestStudiedCameras; size <= int(views.size()); size = next_size(size, int(views.size()))) {
    const std::vector<Subset> subsets = subsets_of(views.size(), size);
    std::vector<RobotState> states(subsets.size());
    parallel_for(subsets.size(), [&](std::size_t i) {
      Scene scene;
      for (std::size_t view = 0; view < views.size(); ++view) {
        if (subsets[i][view]) scene.views.push_back(views[view]);
      }
      locate_and_triangulate(robot, scene);
      states[i] = solve_joints(robot, {&scene, 1});
    });
    for (const RobotState& state : states) add(robot, state, truth, by_count[size]);
  }
}

}  // namespace rigfit::markers
