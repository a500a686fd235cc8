#include "core/solve/solve.h"

#include <algorithm>

#include "core/fit/rig_blocks.h"
#include "core/judge/findings.h"
#include "core/solve/remedies.h"

namespace rigfit::surface {
namespace {

Plan first_plan(std::size_t cameras, const PictureInput& pictures) {
  Plan plan{std::vector<SearchRequest>(cameras), std::vector<FrameRange>(cameras), std::vector<FrameRange>(cameras),
            std::vector<std::string>(cameras)};
  for (std::size_t camera = 0; camera < pictures.found.size(); ++camera) {
    plan.search[camera].known = pictures.found[camera];
    plan.depth_frames[camera] = plan.picture_frames[camera] = pictures.frames[camera];
  }
  plan.bumps = pictures.bumps;
  return plan;
}

JointOffsets joint_offsets_found(const Motion& motion, const Attempt& attempt) {
  JointOffsets named;
  const std::vector<double> offsets = joint_offsets_of(attempt.fit.parameters, motion);
  if (offsets.empty() || std::ranges::none_of(attempt.judgements, &Judgement::located)) return named;
  for (const int variable : inner_joints(motion))
    named.emplace_back(motion.robot->tree.variables[variable].name, offsets[variable]);
  return named;
}

Solution conclude(const Plan& plan, const Attempt& last, const std::vector<Judgement>& judgements) {
  const Problem& problem = last.workspace.problem();
  Solution solution{.frames = std::vector<FrameRange>(judgements.size()),
                    .joint_offsets = joint_offsets_found(problem.motion, last)};
  for (int camera = 0; camera < int(judgements.size()); ++camera) {
    CameraResult& result = solution.cameras.emplace_back(judgements[camera].result);
    tell_of_start(problem, camera, judgements[camera].located, result);
    if (!plan.depth_frames[camera].empty()) solution.frames[camera] = plan.depth_frames[camera];
    // If the camera fits no better on one side of a bump, something else is wrong.
    const bool fits_now = plan.takes_part(camera) && judgements[camera].fitted;
    for (const Bump& bump : plan.bumps) {
      if (fits_now && bump.camera == camera) tell_of_bump(problem, bump, result);
    }
    if (!plan.notes[camera].empty()) result.reason += "; " + plan.notes[camera];
  }
  return solution;
}

}  // namespace

// A camera in trouble may have misled the others, so each remedy is followed by another attempt at all of them.
Solution solve_problem(const Problem& problem, std::unique_ptr<Matcher> matcher, const PictureInput& pictures) {
  const Workspace workspace(problem, std::move(matcher));
  std::vector<Judgement> judgements(
      problem.cameras.size());  // each camera's, from the last attempt that it took part in
  for (Plan plan = first_plan(judgements.size(), pictures);;) {
    const Attempt attempt = make_attempt(workspace, plan, pictures.add_to_fit);
    for (int camera = 0; camera < int(judgements.size()); ++camera) {
      if (plan.takes_part(camera)) judgements[camera] = attempt.judgements[camera];
    }
    std::optional<Plan> next = next_plan(plan, attempt);
    if (!next) {
      Solution solution = conclude(plan, attempt, judgements);
      solution.tool_offset = tool_offset_of(attempt.fit.parameters, problem.motion);
      return solution;
    }
    plan = std::move(*next);
  }
}

}  // namespace rigfit::surface
