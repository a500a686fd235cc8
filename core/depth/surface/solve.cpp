#include "core/depth/surface/solve.h"

#include <algorithm>

#include "core/depth/surface/verdict.h"

namespace rigfit::surface {
namespace {

struct Attempt {
  std::vector<Sighting> sightings;
  JointFit fit;

  CameraResult judge(const Problem& problem, int camera) const {
    return judge_camera(problem, camera, sightings[camera], fit);
  }
};

// Gives a wrist camera that the scene left weak a second chance on the gripper, and keeps that if it is then good.
void retry_on_gripper(Workspace& workspace, Attempt& attempt, int camera) {
  const Problem& problem = workspace.problem();
  if (attempt.judge(problem, camera).verdict != Verdict::weak) return;
  Attempt retry{attempt.sightings};
  retry.sightings[camera] = find_on_gripper(workspace, attempt.sightings, camera);
  if (!retry.sightings[camera].on_robot) return;
  retry.fit = fit_jointly(workspace, retry.sightings);
  const bool is_that_gripper = retry.fit.cameras[camera].robot.conflict_share() <= problem.settings.max_conflict;
  if (is_that_gripper && retry.judge(problem, camera).verdict == Verdict::good) attempt = std::move(retry);
}

Attempt attempt_without(Workspace& workspace, const std::vector<bool>& left_out) {
  Attempt attempt{find_cameras(workspace, left_out)};
  attempt.fit = fit_jointly(workspace, attempt.sightings);
  for (int camera = 0; camera < int(left_out.size()); ++camera) {
    if (workspace.problem().on_wrist(camera) && !left_out[camera]) retry_on_gripper(workspace, attempt, camera);
  }
  return attempt;
}

}  // namespace

Solution solve_problem(Workspace& workspace) {
  const Problem& problem = workspace.problem();
  const auto cameras = int(problem.cameras.size());
  Solution solution{starting_state(problem), std::vector<CameraResult>(cameras)};

  // A camera that the data contradicts may have misled the others, so they are solved again without it.
  std::vector<bool> left_out(cameras);
  for (bool again = true; again && std::ranges::count(left_out, false) > 0;) {
    const Attempt attempt = attempt_without(workspace, left_out);
    again = false;
    solution.state.time_offset = attempt.fit.state.time_offset;
    for (int camera = 0; camera < cameras; ++camera) {
      if (left_out[camera]) continue;
      solution.cameras[camera] = attempt.judge(problem, camera);
      solution.state.mount_from_camera[camera] = attempt.fit.state.mount_from_camera[camera];
      solution.state.depth[camera] = attempt.fit.state.depth[camera];
      if (contradiction(problem.settings, attempt.fit.cameras[camera])) again = left_out[camera] = true;
    }
  }
  return solution;
}

}  // namespace rigfit::surface
