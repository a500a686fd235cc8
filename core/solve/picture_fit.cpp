#include "core/solve/picture_fit.h"

#include "core/fit/gauss_newton.h"
#include "core/fit/rig_blocks.h"

namespace rigfit::pictures {
namespace {

constexpr double kWrongFocal = 0.025;  // how far a wrong one is off
constexpr double kWrongOdds = 0.1;
constexpr double kReach = 0.004;  // metres that the search may leave

// Takes the prior that the fit ran with out of its focal length again.
double earned_focal_prior(const Subject& subject, const FitSummary& fit) {
  const BlockName lens = lens_block(subject.camera());
  const int row = fit.parameters.first_row(*fit.parameters.find(lens));
  NormalEquations pull = with_priors(fit.equations, fit.parameters);
  pull.gradient = -Eigen::VectorXd::Unit(pull.gradient.size(), row);
  const double weight = 1 / solve_step(pull)[row], learnt = std::max(weight - 1 / (kWrongFocal * kWrongFocal), 1.0);
  return focal_prior(subject.settings.focal_error, fit.parameters.values<1>(lens)[0] * weight / learnt,
                     1 / std::sqrt(learnt));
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
  if (!footage.lens_doubt) fit.parameters.at(fit.lens.name).sigmas[0] = kWrongFocal;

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
  if (!footage.lens_doubt) fit.lens.sigmas[0] = earned_focal_prior(subject, summary);
  if (fit.outline) fit.matches = fit.outline->matches(fit.parameters);
  // A wrist camera's fingers stand still, whenever a frame was taken.
  if (fit.outline && fit.tracks && !footage.on_wrist) fit.outline->allow_jitter(fit.tracks->jitter());
  return fit;
}

}  // namespace rigfit::pictures
