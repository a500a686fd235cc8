#include "core/solve/solve.h"

#include <algorithm>

#include "core/judge/findings.h"
#include "core/judge/verdict.h"

namespace rigfit::surface {
namespace {

struct Attempt {
  Attempt(Workspace& workspace, std::vector<Sighting> found)
      : sightings(std::move(found)), fit(fit_jointly(workspace, sightings)) {
    for (int camera = 0; camera < int(sightings.size()); ++camera) {
      judgements.push_back(judge_camera(workspace.problem(), camera, sightings[camera], fit));
    }
  }

  bool is_good(int camera) const { return judgements[camera].result.verdict == Verdict::good; }

  std::vector<Sighting> sightings;
  JointFit fit;
  std::vector<Judgement> judgements;
};

class Solver {
 public:
  Solver(Problem& problem, std::unique_ptr<Matcher> matcher)
      : problem_(problem),
        workspace_(problem, std::move(matcher)),
        scopes_(problem.cameras.size(), Scope::anywhere),
        judgements_(problem.cameras.size()),
        state_(starting_state(problem)) {}

  // A camera in trouble may have misled the others, so each remedy is followed by another attempt.
  Solution run() {
    for (bool again = true; again && std::ranges::count(scopes_, Scope::nowhere) < cameras();) {
      const Attempt latest = attempt();
      keep(latest);
      again = look_further(latest) || cut_at_knock(latest) || recall_doubtful_moves(latest) ||
              leave_out_contradicted(latest);
    }
    return conclude();
  }

 private:
  int cameras() const { return int(scopes_.size()); }
  bool takes_part(int camera) const { return scopes_[camera] != Scope::nowhere; }

  Attempt attempt() {
    Attempt best(workspace_, find_cameras(workspace_, scopes_));
    for (int camera = 0; camera < cameras(); ++camera) {
      const bool alive = takes_part(camera) && !problem_.views_of[camera].empty();
      for (const Retry how : {Retry::on_gripper, Retry::every_mount}) {
        if (alive && problem_.on_wrist(camera) && !best.is_good(camera)) retry(best, camera, how);
      }
    }
    return best;
  }

  // Keeps a wrist camera's second chance if it is then good.
  void retry(Attempt& best, int camera, Retry how) {
    std::vector<Sighting> sightings = best.sightings;
    const Sighting& found = sightings[camera] = find_wrist_again(workspace_, scopes_, sightings, camera, how);
    const bool is_new = how == Retry::on_gripper ? found.on_robot : found.far && found.verified;
    if (!is_new) return;
    Attempt again(workspace_, std::move(sightings));
    const bool is_that_gripper = again.fit.cameras[camera].robot.conflict_share() <= problem_.settings.max_conflict;
    if (is_that_gripper && again.is_good(camera)) best = std::move(again);
  }

  void keep(const Attempt& latest) {
    for (int camera = 0; camera < cameras(); ++camera) {
      if (!takes_part(camera)) continue;
      const Judgement& judgement = judgements_[camera] = latest.judgements[camera];
      state_.mount_from_camera[camera] = judgement.fitted ? judgement.result.pose : std::nullopt;
      state_.time_offsets[camera] = latest.fit.state.time_offsets[camera];
      state_.depth[camera] = latest.fit.state.depth[camera];
    }
  }

  Solution conclude() const {
    Solution solution{state_};
    for (int camera = 0; camera < cameras(); ++camera) {
      const Judgement& judgement = judgements_[camera];
      tell_of_start(problem_, camera, judgement.located, solution.cameras.emplace_back(judgement.result));
    }
    for (const Knock& knock : knocks_) {
      // If the camera fits no better on one side of it, something else is wrong.
      const bool fits_now = takes_part(knock.camera) && judgements_[knock.camera].fitted;
      if (fits_now) tell_of_knock(problem_, knock, solution.cameras[knock.camera]);
    }
    return solution;
  }

  // Gives the cameras that `needs_it` picks another scope, and returns whether there was any.
  template <class Predicate>
  bool rescope(Scope scope, const Predicate& needs_it) {
    bool any = false;
    for (int camera = 0; camera < cameras(); ++camera) {
      if (!needs_it(camera)) continue;
      scopes_[camera] = scope;
      any = true;
    }
    return any;
  }

  // Searching the whole room takes longer than all else, so it waits until the scene alone has not made a camera good.
  bool look_further(const Attempt& latest) {
    return rescope(Scope::everywhere,
                   [&](int camera) { return latest.sightings[camera].by_scene_alone && !latest.is_good(camera); });
  }

  // The side of the knock with more views stays.
  bool cut_at_knock(const Attempt& latest) {
    std::optional<Knock> knock = find_knock(workspace_, latest.fit);
    for (int camera = 0; camera < cameras() && !knock; ++camera) {
      if (takes_part(camera) && !latest.judgements[camera].located) knock = find_break(workspace_, camera);
    }
    if (!knock) return false;
    std::vector<int>& views = problem_.views_of[knock->camera];
    const auto is_before = [&](int view) { return problem_.views[view].frame <= knock->last_before; };
    const auto is_after = [&](int view) { return problem_.views[view].frame >= knock->first_after; };
    const bool keep_before = std::ranges::count_if(views, is_before) >= std::ranges::count_if(views, is_after);
    std::erase_if(views, [&](int view) { return keep_before ? !is_before(view) : !is_after(view); });
    knocks_.push_back(*knock);
    return true;
  }

  // Among all the poses in a room, some will fit a few planes by chance.
  bool recall_doubtful_moves(const Attempt& latest) {
    const bool tied_to_base = std::ranges::none_of(latest.sightings, [](const Sighting& sighting) {
      return sighting.mount_from_camera && !sighting.verified && !sighting.far;
    });
    return rescope(Scope::near_start, [&](int camera) {
      const Judgement& judgement = latest.judgements[camera];
      return latest.sightings[camera].far && (judgement.contradicted || (tied_to_base && !judgement.located));
    });
  }

  bool leave_out_contradicted(const Attempt& latest) {
    return rescope(Scope::nowhere, [&](int camera) { return latest.judgements[camera].contradicted; });
  }

  Problem& problem_;
  Workspace workspace_;
  std::vector<Scope> scopes_;
  std::vector<Judgement> judgements_;  // each camera's, from the last attempt that it took part in
  RigState state_;
  std::vector<Knock> knocks_;
};

}  // namespace

Solution solve_problem(Problem& problem, std::unique_ptr<Matcher> matcher) {
  return Solver(problem, std::move(matcher)).run();
}

}  // namespace rigfit::surface
