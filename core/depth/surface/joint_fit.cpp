#include "core/depth/surface/joint_fit.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/parallel.h"
#include "core/depth/result.h"
#include "core/depth/surface/uncertainty.h"

namespace rigfit::surface {
namespace {

// The search leaves the depth uncorrected, so surfaces start up to this far apart.
constexpr std::array kApproach{0.024, 0.016, 0.010, 0.006, 0.003};
constexpr int kApproachStride = 3;

constexpr PoseGap kSettled{5e-5, radians(0.005)};   // a step that ends the fit
constexpr PoseGap kUnsettled{5e-4, radians(0.05)};  // a last step that casts doubt on it
constexpr double kMinNoise = 0.002;  // at one metre; a finer sensor is still moved by a robot with errors of its own
constexpr double kMaxNoise = 0.012;
constexpr double kMinMatchesForNoise = 50;
constexpr double kGaussianSpread = 0.7;  // the weighted mean square that Tukey's weights leave of unit noise

bool is_within(const Vector6& step, const PoseGap& limit) {
  return step.head<3>().norm() < limit.distance && step.tail<3>().norm() < limit.angle;
}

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

// Links that disagree with one another may be off together too, as errors add up along an arm, and that cannot be told
// from a moved camera. Up to kUsualMisfit, the fit's own covariance has been seen to cover it.
PoseGap hidden_error(double arm_misfit, bool on_wrist) {
  constexpr double kUsualMisfit = 0.0006;
  constexpr double kLever = 0.25;  // metres
  const double adding_up = on_wrist ? 2 : 2.6;
  const double excess = std::sqrt(std::max(arm_misfit * arm_misfit - kUsualMisfit * kUsualMisfit, 0.0));
  return {adding_up * excess, excess / kLever};
}

class Fitter {
 public:
  Fitter(Workspace& workspace, const RigState& state, const std::vector<std::optional<Pose>>& starts,
         const std::vector<bool>& sees_robot)
      : workspace_(workspace),
        problem_(workspace.problem()),
        pairings_(pair_views(workspace, state, sees_robot)),
        unknowns_(problem_, state, starts),
        noise_(pairings_.size(), kUsualNoise),
        free_(unknowns_.pose_count(), 0) {}

  JointFit run() {
    approach();
    const Assessment loose = assess(settle());
    if (!moves_a_camera(loose.uncertainty.free)) return loose.fit;

    free_ = loose.uncertainty.free;
    approach();
    JointFit held = assess(settle()).fit;
    // What holding forces on the depth corrections is not the data's doing.
    for (std::size_t camera = 0; camera < held.cameras.size(); ++camera) {
      held.cameras[camera].depth_surprise = loose.fit.cameras[camera].depth_surprise;
    }
    return fits_worse(held, loose.fit) ? loose.fit : held;
  }

 private:
  struct Assessment {
    PoseUncertainty uncertainty;
    JointFit fit;
  };

  Linearisation step(double reach, int block_stride) {
    Linearisation linearisation(workspace_, pairings_, unknowns_, {noise_, reach, block_stride});
    last_equations_ = linearisation.equations();
    last_step_ = solve_step(last_equations_, unknowns_, free_);
    unknowns_.apply(last_step_);
    return linearisation;
  }

  void approach() {
    for (const double reach : kApproach) step(reach, kApproachStride);
  }

  Linearisation settle() {
    for (int iteration = 1;; ++iteration) {
      Linearisation linearisation = step(0, 1);
      bool settled = true;
      for (int at = 0; at < unknowns_.pose_count(); at += 6)
        settled = settled && is_within(last_step_.segment<6>(at), kSettled);
      if (settled || iteration == problem_.settings.max_iterations) return linearisation;
      estimate_noise(linearisation);
    }
  }

  // Each pair of cameras, and each camera against the robot, has its own level of noise.
  void estimate_noise(const Linearisation& linearisation) {
    struct Residuals {
      double weights = 0;
      double squares = 0;
    };
    const auto kind = [&](const Pairing& pairing) {
      return std::pair(pairing.source ? problem_.views[*pairing.source].camera : -1,
                       problem_.views[pairing.target].camera);
    };
    std::map<std::pair<int, int>, Residuals> kinds;
    for (std::size_t i = 0; i < pairings_.size(); ++i) {
      Residuals& residuals = kinds[kind(pairings_[i])];
      residuals.weights += linearisation.sums(i)[kAgreeing];
      residuals.squares += linearisation.sums(i)[product_index(kResidualColumn, kResidualColumn)];
    }
    for (std::size_t i = 0; i < pairings_.size(); ++i) {
      const Residuals& residuals = kinds[kind(pairings_[i])];
      if (residuals.weights < kMinMatchesForNoise) continue;
      const double ratio = residuals.squares / (residuals.weights * kGaussianSpread);
      noise_[i] = std::clamp(noise_[i] * std::pow(ratio, 0.65), kMinNoise, kMaxNoise);
    }
  }

  Assessment assess(const Linearisation& last) {
    std::set<int> frames;
    for (const Pairing& pairing : pairings_) frames.insert(problem_.views[pairing.target].frame);
    PoseUncertainty uncertainty;
    Eigen::MatrixXd scatter;
    parallel_invoke(
        [&] {
          const Linearisation noise(workspace_, pairings_, unknowns_, {.noise = noise_, .normal_noise = true});
          uncertainty = pose_uncertainty(last_equations_, noise.equations(), unknowns_);
        },
        [&] { scatter = frame_scatter(last, {frames.begin(), frames.end()}, unknowns_, free_); });
    uncertainty.covariance += scatter + free_ * free_.transpose();
    return {uncertainty, summarise(last, uncertainty)};
  }

  // Whether any of the directions moves this camera by a noticeable share of its prior.
  bool moves(const FreeDirections& free, int camera) const {
    const int at = Unknowns::pose_index(camera);
    return unknowns_.state().mount_from_camera[camera] &&
           free.middleRows<6>(at).rowwise().squaredNorm().dot(unknowns_.prior_weights().segment<6>(at)) > 0.01;
  }

  bool moves_a_camera(const FreeDirections& free) const {
    for (int camera = 0; camera < int(problem_.cameras.size()); ++camera) {
      if (moves(free, camera)) return true;
    }
    return false;
  }

  void tally(const Linearisation& last, JointFit& fit) const {
    std::vector<ViewFit> views(problem_.views.size());
    const auto credit = [&](int view, bool scene, const float* sums) {
      CameraFit& camera = fit.cameras[problem_.views[view].camera];
      (scene ? camera.scene : camera.robot).add(sums);
      (scene ? views[view].scene : views[view].robot).add(sums);
    };
    for (std::size_t i = 0; i < pairings_.size(); ++i) {
      credit(pairings_[i].target, pairings_[i].source.has_value(), last.sums(i));
      if (const std::optional<int> source = pairings_[i].source) {
        credit(*source, true, last.sums(i));
        fit.scenes[*source] = pairings_[i].cloud;
      } else if (!problem_.motion.is_tool(pairings_[i].link)) {
        fit.cameras[problem_.views[pairings_[i].target].camera].arm.add(last.sums(i));
      }
    }
    for (std::size_t camera = 0; camera < fit.cameras.size(); ++camera) {
      for (const int view : problem_.views_in_time(int(camera))) {
        fit.cameras[camera].views.push_back({problem_.views[view].frame, views[view].robot, views[view].scene});
      }
    }
  }

  JointFit summarise(const Linearisation& last, const PoseUncertainty& uncertainty) const {
    JointFit fit{unknowns_.state(), std::vector<CameraFit>(problem_.cameras.size()),
                 std::vector<CloudData>(problem_.views.size())};
    for (int camera = 0; camera < int(fit.cameras.size()); ++camera) {
      const int at = Unknowns::pose_index(camera);
      fit.cameras[camera] = {
          .covariance = uncertainty.covariance.block<6, 6>(at, at),
          .keeps_start = moves(free_, camera),
          .settled = is_within(last_step_.segment<6>(at), kUnsettled),
          .depth_surprise = uncertainty.surprise.segment<kFirstWarp>(unknowns_.depth_index(camera)).maxCoeff(),
          .hidden_error = hidden_error(uncertainty.arm_misfit, problem_.on_wrist(camera))};
      widen(fit.cameras[camera].covariance, fit.cameras[camera].hidden_error);
    }
    tally(last, fit);
    return fit;
  }

  Workspace& workspace_;
  const Problem& problem_;
  std::vector<Pairing> pairings_;
  Unknowns unknowns_;
  std::vector<double> noise_;  // for each pairing
  FreeDirections free_;
  NormalEquations last_equations_;
  Eigen::VectorXd last_step_;
};

}  // namespace

JointFit fit_jointly(Workspace& workspace, const std::vector<Sighting>& sightings) {
  RigState state = starting_state(workspace.problem());
  std::vector<std::optional<Pose>> starts = state.mount_from_camera;
  std::vector<bool> sees_robot(sightings.size());
  for (std::size_t camera = 0; camera < sightings.size(); ++camera) {
    state.mount_from_camera[camera] = sightings[camera].mount_from_camera;
    sees_robot[camera] = sightings[camera].on_robot;
    if (sightings[camera].far) starts[camera].reset();
  }
  return Fitter(workspace, state, starts, sees_robot).run();
}

}  // namespace rigfit::surface
