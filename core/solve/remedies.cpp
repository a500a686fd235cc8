#include "core/solve/remedies.h"

#include <algorithm>

// Each remedy narrows a plan if it applies, and says whether it did.
namespace rigfit::surface {
namespace {

template <class Predicate>
bool rule_out(std::initializer_list<SearchStep> steps, const Attempt& attempt, Plan& plan, const Predicate& applies) {
  bool any = false;
  for (int camera = 0; camera < int(plan.search.size()); ++camera) {
    const std::optional<Location>& found = attempt.search[camera].found;
    if (!found || found->step == SearchStep::known || !applies(camera, *found)) continue;
    plan.search[camera].ruled_out.insert(steps);
    any = true;
  }
  return any;
}

// Searching the whole room takes longer than all else, so it waits until the scene alone has not made a camera good.
bool look_further(const Attempt& attempt, Plan& plan) {
  return rule_out({SearchStep::scene_near_start}, attempt, plan, [&](int camera, const Location& found) {
    return found.step == SearchStep::scene_near_start && !attempt.is_good(camera);
  });
}

// The side of the bump with more views stays.
bool cut_at_bump(const Attempt& attempt, Plan& plan) {
  const Workspace& workspace = attempt.workspace;
  const Problem& problem = workspace.problem();
  std::optional<Bump> bump = find_bump(workspace, state_of(problem, attempt.fit.parameters), attempt.fit.scenes);
  for (int camera = 0; camera < int(problem.cameras.size()) && !bump; ++camera) {
    if (!attempt.judgements[camera].located) bump = find_break(workspace, camera);
  }
  if (!bump) return false;
  const auto views_within = [&](const FrameRange& range) {
    return std::ranges::count_if(workspace.views_of(bump->camera),
                                 [&](int view) { return range.contains(problem.views[view].frame); });
  };
  const FrameRange kept = std::ranges::max(
      {FrameRange{.last = bump->last_before}, FrameRange{.first = bump->first_after}}, {}, views_within);
  for (FrameRange* range : {&plan.depth_frames[bump->camera], &plan.picture_frames[bump->camera]}) {
    *range = {std::max(range->first, kept.first), std::min(range->last, kept.last)};
  }
  plan.bumps.push_back(*bump);
  return true;
}

// Among all the poses in a room, some will fit a few planes by chance.
bool recall_doubtful_moves(const Attempt& attempt, Plan& plan) {
  using enum SearchStep;
  const bool tied_to_base = std::ranges::none_of(attempt.search, [](const SearchSummary& summary) {
    return summary.found && !summary.found->verified && !summary.found->far;
  });
  return rule_out({robot_elsewhere, scene_elsewhere, every_mount}, attempt, plan,
                  [&](int camera, const Location& found) {
                    const Judgement& judgement = attempt.judgements[camera];
                    return found.far && (judgement.contradicted || (tied_to_base && !judgement.located));
                  });
}

// A camera with two kinds of evidence goes on without the one that objects, if the other can find it.
bool drop_objecting_evidence(const Attempt& attempt, Plan& plan) {
  bool any = false;
  for (int camera = 0; camera < int(plan.search.size()); ++camera) {
    const CameraSummary& summary = attempt.fit.cameras[camera];
    if (!attempt.judgements[camera].contradicted || !summary.depth) continue;
    if (summary.depth->objects() && plan.search[camera].known) {
      plan.depth_frames[camera] = kNoFrames;
      plan.notes[camera] = "its depth was left out, because it contradicts its pictures";
      any = true;
    } else if (!summary.depth->objects() && !plan.picture_frames[camera].empty()) {
      plan.picture_frames[camera] = kNoFrames;
      plan.search[camera].known.reset();
      plan.notes[camera] = "its pictures were left out, because they contradict its depth";
      any = true;
    }
  }
  return any;
}

bool leave_out_contradicted(const Attempt& attempt, Plan& plan) {
  for (int camera = 0; camera < int(plan.search.size()); ++camera) {
    if (!attempt.judgements[camera].contradicted) continue;
    plan.depth_frames[camera] = plan.picture_frames[camera] = kNoFrames;
    plan.search[camera].known.reset();
  }
  return std::ranges::any_of(attempt.judgements, &Judgement::contradicted);
}

}  // namespace

std::optional<Plan> next_plan(const Plan& plan, const Attempt& attempt) {
  for (const auto remedy :
       {look_further, cut_at_bump, recall_doubtful_moves, drop_objecting_evidence, leave_out_contradicted}) {
    if (Plan next = plan; remedy(attempt, next)) return next;
  }
  return std::nullopt;
}

}  // namespace rigfit::surface
