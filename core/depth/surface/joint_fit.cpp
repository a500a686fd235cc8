#include "core/depth/surface/joint_fit.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/parallel.h"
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

class Fitter {
 public:
  Fitter(Workspace& workspace, const RigState& state, const std::vector<bool>& sees_robot)
      : workspace_(workspace),
        problem_(workspace.problem()),
        pairings_(pair_views(workspace, state, sees_robot)),
        unknowns_(problem_, state),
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
    last_step_ = solve_step(linearisation.equations(), unknowns_, free_);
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
    for (const View& view : problem_.views) frames.insert(view.frame);
    PoseUncertainty uncertainty;
    Eigen::MatrixXd scatter;
    parallel_invoke(
        [&] {
          const Linearisation noise(workspace_, pairings_, unknowns_, {.noise = noise_, .normal_noise = true});
          uncertainty = pose_uncertainty(last.equations(), noise.equations(), unknowns_);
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
      if (pairings_[i].source) credit(*pairings_[i].source, true, last.sums(i));
    }
    for (std::size_t view = 0; view < views.size(); ++view) {
      views[view].frame = problem_.views[view].frame;
      fit.cameras[problem_.views[view].camera].views.push_back(views[view]);
    }
    for (CameraFit& camera : fit.cameras) std::ranges::sort(camera.views, {}, &ViewFit::frame);
  }

  JointFit summarise(const Linearisation& last, const PoseUncertainty& uncertainty) const {
    JointFit fit{unknowns_.state(), std::vector<CameraFit>(problem_.cameras.size())};
    for (int camera = 0; camera < int(fit.cameras.size()); ++camera) {
      const int at = Unknowns::pose_index(camera);
      fit.cameras[camera] = {
          .covariance = uncertainty.covariance.block<6, 6>(at, at),
          .keeps_start = moves(free_, camera),
          .settled = is_within(last_step_.segment<6>(at), kUnsettled),
          .depth_surprise = uncertainty.surprise.segment<kFirstWarp>(unknowns_.depth_index(camera)).maxCoeff()};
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
  Eigen::VectorXd last_step_;
};

}  // namespace

JointFit fit_jointly(Workspace& workspace, const std::vector<Sighting>& sightings) {
  RigState state = starting_state(workspace.problem());
  std::vector<bool> sees_robot(sightings.size());
  for (std::size_t camera = 0; camera < sightings.size(); ++camera) {
    state.mount_from_camera[camera] = sightings[camera].mount_from_camera;
    sees_robot[camera] = sightings[camera].on_robot;
  }
  return Fitter(workspace, state, sees_robot).run();
}

}  // namespace rigfit::surface
