#include "core/solve/joint_fit.h"

#include <algorithm>

#include "core/depth/result.h"
#include "core/fit/rig_blocks.h"
#include "core/fit/uncertainty.h"
#include "core/terms/depth/surface_term.h"

namespace rigfit::surface {
namespace {

// The search leaves the depth uncorrected, so surfaces start up to this far apart.
const std::vector<Stage> kApproach{{0.024, 3}, {0.016, 3}, {0.010, 3}, {0.006, 3}, {0.003, 3}};
constexpr PoseGap kUnsettled{5e-4, radians(0.05)};  // a last step that casts doubt on a fit

// Outlines can rule out the start in a direction that no surface resists. The looser fit is then nearer the truth.
bool fits_worse(const JointFit& held, const JointFit& loose) {
  constexpr double kNoticeable = 0.08;
  const auto quality = [](const CameraFit& fit) {
    return (fit.scene.agreeing - fit.scene.conflicts) / std::max(fit.scene.seen, 1.0);
  };
  for (std::size_t camera = 0; camera < held.cameras.size(); ++camera) {
    if (quality(held.cameras[camera]) < quality(loose.cameras[camera]) - kNoticeable) return true;
  }
  return false;
}

// How far the arm's links lie from their model along an axis, as a root mean square over the shifts that the data has
// really measured. A link counts for less if it is so far off that its prior has given way.
double arm_misfit(const Motion& motion, const Parameters& parameters, const Uncertainty& uncertainty) {
  double squares = 0;
  double measured = 0;
  double firmest = 0;
  for (int link = 0; motion.robot && link < int(motion.robot->surfaces.size()); ++link) {
    const std::optional<int> index = parameters.find(part_block(motion, link));
    if (!index || motion.is_tool(link)) continue;
    const Block& part = parameters.blocks()[*index];
    const double weight = part.prior_weights()[0];
    squares += weight * part.deviation().head<3>().squaredNorm();
    measured += weight * uncertainty.learnt_variance(part.name).head<3>().sum();
    firmest = std::max(firmest, weight);
  }
  return measured > 0 ? std::sqrt(squares / (firmest * measured)) : 0;
}

// Links that disagree with one another may be off together too, as errors add up along an arm, and that cannot be told
// from a moved camera. Up to kUsualMisfit, the fit's own covariance has been seen to cover it.
PoseGap hidden_error(double arm_misfit, bool on_wrist) {
  constexpr double kUsualMisfit = 0.0006;
  constexpr double kLever = 0.25;  // metres
  const double adding_up = on_wrist ? 2 : 2.6;
  const double excess = std::sqrt(std::max(arm_misfit * arm_misfit - kUsualMisfit * kUsualMisfit, 0.0));
  return {adding_up * excess, excess / kLever};
}

void tally(const Problem& problem, const SurfaceTerm& term, JointFit& fit) {
  std::vector<ViewFit> views(problem.views.size());
  const auto credit = [&](int view, bool scene, const float* sums) {
    CameraFit& camera = fit.cameras[problem.views[view].camera];
    (scene ? camera.scene : camera.robot).add(sums);
    (scene ? views[view].scene : views[view].robot).add(sums);
  };
  for (std::size_t i = 0; const Pairing& pairing : term.pairings()) {
    const float* sums = term.sums(i++);
    credit(pairing.target, pairing.source.has_value(), sums);
    if (pairing.source) {
      credit(*pairing.source, true, sums);
      fit.scenes[*pairing.source] = pairing.cloud;
    } else if (!problem.motion.is_tool(pairing.link)) {
      fit.cameras[problem.views[pairing.target].camera].arm.add(sums);
    }
  }
  for (std::size_t camera = 0; camera < fit.cameras.size(); ++camera) {
    for (const int view : problem.views_in_time(int(camera))) {
      fit.cameras[camera].views.push_back({problem.views[view].frame, views[view].robot, views[view].scene});
    }
  }
}

JointFit summarise(const Problem& problem, const SurfaceTerm& term, const FitSummary& summary,
                   const Uncertainty& uncertainty) {
  const Parameters& parameters = summary.parameters;
  JointFit fit{state_of(problem, parameters), std::vector<CameraFit>(problem.cameras.size()),
               std::vector<CloudData>(problem.views.size())};
  const double misfit = arm_misfit(problem.motion, parameters, uncertainty);
  for (int camera = 0; camera < int(fit.cameras.size()); ++camera) {
    if (!fit.state.mount_from_camera[camera]) continue;
    const PoseGap move = summary.last_move(pose_block(camera));
    CameraFit& own =
        fit.cameras[camera] = {.covariance = uncertainty.covariance(pose_block(camera)),
                               .keeps_start = moves_pose(summary.held, parameters, pose_block(camera)),
                               .settled = move.distance < kUnsettled.distance && move.angle < kUnsettled.angle,
                               .hidden_error = hidden_error(misfit, problem.on_wrist(camera))};
    widen(own.covariance, own.hidden_error);
    if (parameters.find(depth_block(camera))) {
      own.depth_surprise = uncertainty.surprise(depth_block(camera)).head<kFirstWarp>().maxCoeff();
    }
  }
  tally(problem, term, fit);
  return fit;
}

}  // namespace

JointFit fit_jointly(Workspace& workspace, const std::vector<Sighting>& sightings) {
  const Problem& problem = workspace.problem();
  Parameters start;
  std::vector<bool> sees_robot(sightings.size());
  for (int camera = 0; camera < int(sightings.size()); ++camera) {
    const std::optional<Pose>& found = sightings[camera].mount_from_camera;
    if (!found) continue;
    const Pose mean = sightings[camera].far ? *found : problem.cameras[camera].start.value_or(*found);
    add_pose(start, camera, *found, mean, problem.priors(camera).start);
    if (problem.motion.timed) add_delay(start, camera, problem.settings);
    sees_robot[camera] = sightings[camera].on_robot;
  }
  if (start.size() == 0) return {state_of(problem, start), std::vector<CameraFit>(sightings.size())};

  SurfaceTerm term(workspace, pair_views(workspace, start, sees_robot));
  const std::array<Term*, 1> terms{&term};
  FitOptions options{.approach = kApproach, .max_iterations = problem.settings.max_iterations};
  const FitSummary first = gauss_newton(start, terms, options);
  const Uncertainty uncertainty(first, terms);
  JointFit loose = summarise(problem, term, first, uncertainty);
  if (uncertainty.free().cols() == 0) return loose;

  options.held = uncertainty.free();
  const FitSummary second = gauss_newton(first.parameters, terms, options);
  JointFit held = summarise(problem, term, second, Uncertainty(second, terms));
  // What holding forces on the depth corrections is not the data's doing.
  for (std::size_t camera = 0; camera < held.cameras.size(); ++camera) {
    held.cameras[camera].depth_surprise = loose.cameras[camera].depth_surprise;
  }
  return fits_worse(held, loose) ? loose : held;
}

}  // namespace rigfit::surface
