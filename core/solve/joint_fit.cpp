#include "core/solve/joint_fit.h"

#include <algorithm>

#include "core/fit/rig_blocks.h"
#include "core/judge/depth_testimony.h"
#include "core/terms/depth/surface_term.h"

namespace rigfit::surface {
namespace {

// The search leaves the depth uncorrected, so surfaces start up to this far apart.
const std::vector<Stage> kApproach{{0.024, 3}, {0.016, 3}, {0.010, 3}, {0.006, 3}, {0.003, 3}};
constexpr PoseGap kUnsettled{5e-4, radians(0.05)};  // a last step that casts doubt on a fit
constexpr double kUnsettledSigmas = 0.15;           // where that is more

// Outlines can rule out the start in a direction that no surface resists. The looser fit is then nearer the truth.
bool fits_worse(const JointFit& held, const JointFit& loose) {
  constexpr double kNoticeable = 0.08;
  const auto quality = [](const DepthFit& fit) {
    return (fit.scene.agreeing - fit.scene.conflicts) / std::max(fit.scene.seen, 1.0);
  };
  for (std::size_t camera = 0; camera < held.cameras.size(); ++camera) {
    if (quality(held.depth[camera]) < quality(loose.depth[camera]) - kNoticeable) return true;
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

CameraSummary summarise_pose(const Problem& problem, int camera, const FitSummary& fit, const Uncertainty& uncertainty,
                             double misfit) {
  const BlockName block = pose_block(camera);
  CameraSummary summary{problem.cameras[camera], problem.priors(camera).start, fit.parameters.pose(block)};
  if (!summary.pose) return summary;
  summary.covariance = uncertainty.covariance(block);
  summary.hidden_error = hidden_error(misfit, problem.on_wrist(camera));
  widen(summary.covariance, summary.hidden_error);
  summary.keeps_start = moves_pose(fit.held, fit.parameters, block);
  const PoseGap move = fit.last_move(block), sigma = sigma_of(summary.covariance);
  summary.settled = move.distance < std::max(kUnsettled.distance, kUnsettledSigmas * sigma.distance) &&
                    move.angle < std::max(kUnsettled.angle, kUnsettledSigmas * sigma.angle);
  return summary;
}

// Also gives the directions that it leaves free.
std::pair<JointFit, FreeDirections> run(const Problem& problem, const FitSetup& setup, SurfaceTerm& depth) {
  std::vector<Term*> terms{&depth};
  for (const std::shared_ptr<Term>& term : setup.terms) terms.push_back(term.get());
  const FitSummary summary = gauss_newton(setup.start, terms, setup.options);
  const Uncertainty uncertainty(summary, terms);

  JointFit fit{summary.parameters, {}, depth.tally(), depth.scenes()};
  const double misfit = arm_misfit(problem.motion, fit.parameters, uncertainty);
  for (int camera = 0; camera < int(problem.cameras.size()); ++camera) {
    fit.cameras.push_back(summarise_pose(problem, camera, summary, uncertainty, misfit));
    if (setup.testify) setup.testify(camera, summary, fit.cameras.back());
    if (fit.parameters.find(depth_block(camera))) {
      fit.depth[camera].surprise = uncertainty.surprise(depth_block(camera)).head<kFirstWarp>().maxCoeff();
    }
  }
  return {std::move(fit), uncertainty.free()};
}

// Where the data leaves directions free, it fits again with those held at the starts.
JointFit run_and_hold(const Problem& problem, FitSetup setup, SurfaceTerm& depth) {
  const auto [loose, free] = run(problem, setup, depth);
  if (free.cols() == 0) return loose;
  setup.start = loose.parameters;
  setup.options.held = free;
  JointFit held = run(problem, setup, depth).first;
  // What holding forces on the depth corrections is not the data's doing.
  for (std::size_t camera = 0; camera < held.depth.size(); ++camera)
    held.depth[camera].surprise = loose.depth[camera].surprise;
  return fits_worse(held, loose) ? loose : held;
}

FitSetup set_up(const Problem& problem, const std::vector<SearchSummary>& search,
                const std::function<void(FitSetup&)>& add_terms) {
  FitSetup setup{.options = {.approach = kApproach, .max_iterations = problem.settings.max_iterations}};
  for (int camera = 0; camera < int(search.size()); ++camera) {
    const std::optional<Location>& found = search[camera].found;
    if (!found) continue;
    const Pose& pose = found->mount_from_camera;
    add_pose(setup.start, camera, pose, found->far ? pose : problem.cameras[camera].start.value_or(pose),
             problem.priors(camera).start);
  }
  if (add_terms) add_terms(setup);
  for (int camera = 0; problem.motion.timed && camera < int(search.size()); ++camera) {
    if (search[camera].found)
      add_delay(setup.start, camera, problem.settings, setup.start.values<1>(shared_delay_block())[0]);
  }
  return setup;
}

}  // namespace

JointFit fit_jointly(const Workspace& workspace, const std::vector<SearchSummary>& search,
                     const std::function<void(FitSetup&)>& add_terms) {
  const Problem& problem = workspace.problem();
  const FitSetup setup = set_up(problem, search, add_terms);
  std::vector<bool> sees_robot(search.size());
  for (std::size_t camera = 0; camera < search.size(); ++camera)
    sees_robot[camera] = search[camera].found && search[camera].found->on_robot;
  SurfaceTerm depth(workspace, pair_views(workspace, setup.start, sees_robot));
  JointFit fit = run_and_hold(problem, setup, depth);

  const bool has_shapes = problem.motion.robot && problem.motion.robot->area() > 0;
  for (std::size_t camera = 0; camera < search.size(); ++camera) {
    CameraSummary& summary = fit.cameras[camera];
    if (search[camera].found && !summary.rival) summary.rival = search[camera].found->rival;
    if (fit.depth[camera].views.empty()) continue;
    summary.depth =
        depth_testimony(fit.depth[camera], summary.camera.mount, has_shapes, {problem.settings.max_conflict});
  }
  return fit;
}

}  // namespace rigfit::surface
