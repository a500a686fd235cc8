#include "core/solve/picture_fit.h"

#include "core/fit/gauss_newton.h"
#include "core/fit/rig_blocks.h"

namespace rigfit::pictures {
namespace {

constexpr double kWrongFocal = 0.025;  // how far a wrong one is off
constexpr double kWrongCentre = 0.008;
constexpr double kWrongOdds = 0.1;
constexpr double kReach = 0.004;  // metres that the search may leave

struct Measured {
  double value, sigma;
};

// What the data alone says of one of the lens's numbers: the prior that the fit ran with is taken out again.
Measured measure_lens(const Subject& subject, const FitSummary& fit, int number) {
  const int block = *fit.parameters.find(lens_block(subject.camera())), row = fit.parameters.first_row(block) + number;
  const Block& lens = fit.parameters.blocks()[block];
  NormalEquations pull = with_priors(fit.equations, fit.parameters);
  pull.gradient = -Eigen::VectorXd::Unit(pull.gradient.size(), row);
  const double weight = 1 / solve_step(pull)[row], learnt = std::max(weight - lens.prior_weights()[number], 1.0);
  return {lens.deviation()[number] * weight / learnt, 1 / std::sqrt(learnt)};
}

void judge_given_lens(const Subject& subject, const FitSummary& summary, PictureFit& fit) {
  constexpr double kClear = 3;  // sigmas
  constexpr double kFarFocal = 0.02, kFarCentre = 0.005;
  const auto is_off = [&](const Measured& found, double far) {
    return std::abs(found.value) > std::max(kClear * found.sigma, far);
  };
  const Measured focal = measure_lens(subject, summary, 0);
  fit.lens.sigmas[0] = focal_prior(subject.settings.focal_error, focal.value, focal.sigma);
  const bool centre_is_off =
      is_off(measure_lens(subject, summary, 1), kFarCentre) || is_off(measure_lens(subject, summary, 2), kFarCentre);
  if (centre_is_off || is_off(focal, kFarFocal))
    fit.wrong_lens = {kFarFocalDoubt, centre_is_off ? 2 * kWrongCentre : fit.lens.sigmas[1]};
}

}  // namespace

double focal_prior(double usual_error, double measured, double sigma) {
  const auto likelihood = [&](double error) {
    const double spread = std::hypot(error, sigma);
    return std::exp(-0.5 * std::pow(measured / spread, 2)) / spread;
  };
  const double right = likelihood(usual_error), wrong = kWrongOdds * likelihood(kWrongFocal) + 1e-300;
  const double share = wrong / (right + wrong);
  const double if_wrong = std::min(std::hypot(measured, sigma), kWrongFocal);
  return std::sqrt(usual_error * usual_error + share * if_wrong * if_wrong);
}

Block lens_prior(const Subject& subject) {
  const LensDoubt doubt = subject.footage.lens_doubt.value_or(LensDoubt{subject.settings.focal_error, 1e-7});
  return vector_block(lens_block(subject.camera()), Vector3(doubt.focal, doubt.centre, doubt.centre));
}

PictureFit fit_pictures(const Subject& subject, const Candidate& found) {
  const Footage& footage = subject.footage;
  const int camera = subject.camera();
  const double delay = time_offset_of(found.parameters, camera);
  PictureFit fit{.lens = lens_prior(subject)};
  fit.lens.value = Eigen::VectorXd(found.parameters.values<3>(lens_block(camera)));
  const Pose pose = *found.parameters.pose(pose_block(camera));
  add_pose(fit.parameters, camera, pose, pose,
           (footage.on_wrist ? subject.settings.wrist : subject.settings.fixed).start);
  if (subject.motion.timed) add_delay(fit.parameters, camera, subject.settings, delay);
  fit.parameters.add(fit.lens);
  if (!footage.lens_doubt) fit.parameters.at(fit.lens.name).sigmas = Vector3(kWrongFocal, kWrongCentre, kWrongCentre);

  std::vector<Term*> terms;
  if (auto tracks = std::make_shared<TrackTerm>(subject, delay); !tracks->tracks().entries().empty()) {
    tracks->follow(fit.parameters);
    terms.push_back((fit.tracks = std::move(tracks)).get());
  }
  if (found.matches) {
    fit.outline = std::make_shared<OutlineTerm>(subject, stills_of(footage), fit.parameters, kReach);
    fit.outline->loosen(*found.matches);
    terms.push_back(fit.outline.get());
  }
  const FitSummary summary =
      gauss_newton(fit.parameters, terms, {.approach = {{kReach}, {kReach / 2}}, .max_iterations = 3, .settled = {}});
  fit.parameters = summary.parameters;
  fit.lens.value = fit.parameters.at(fit.lens.name).value;
  if (!footage.lens_doubt) judge_given_lens(subject, summary, fit);
  if (fit.outline) fit.matches = fit.outline->matches(fit.parameters);
  // A wrist camera's fingers stand still, whenever a frame was taken.
  if (fit.outline && fit.tracks && !footage.on_wrist) fit.outline->allow_jitter(fit.tracks->jitter());
  return fit;
}

}  // namespace rigfit::pictures
