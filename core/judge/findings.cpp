#include "core/judge/findings.h"

#include <fmt/format.h>

namespace rigfit::surface {
namespace {

void tell(Finding finding, const std::string& words, CameraResult& result) {
  result.finding = finding;
  result.reason = words + "; " + result.reason;
}

// The other camera on the same mount whose stored pose is this one's.
const Camera* owner_of_start_at(const Problem& problem, int camera, const Pose& pose) {
  for (const Camera& other : problem.cameras) {
    if (other.mount == problem.cameras[camera].mount && problem.is_near(camera, other.start, pose)) return &other;
  }
  return nullptr;
}

}  // namespace

void tell_of_start(const Problem& problem, int camera, bool located, CameraResult& result) {
  if (result.frames.empty()) return;
  if (result.camera.stored_as_zeros) return tell(Finding::zeros, "its pose was stored as zeros", result);
  if (!result.camera.start) return tell(Finding::no_guess, "it was given no starting pose", result);
  if (!located) return;

  const PoseGap shift = gap_between(*result.camera.start, *result.pose);
  const PoseGap sigma = sigma_of(*result.covariance);
  if (shift.distance <= kPromise.distance && shift.angle <= kPromise.angle) {
    if (result.verdict == Verdict::good) result.finding = Finding::confirmed;
    return;
  }
  if (result.verdict != Verdict::good && shift.distance < 3 * sigma.distance && shift.angle < 3 * sigma.angle) return;
  if (problem.is_near(camera, result.camera.start, *result.pose)) {
    result.finding = Finding::refined;
  } else if (const Camera* other = owner_of_start_at(problem, camera, *result.pose)) {
    tell(Finding::swapped, fmt::format("it stands where {} was stored, as if the two were exchanged", other->name),
         result);
  } else {
    tell(Finding::moved,
         fmt::format("it was moved since its pose was stored, by {:.0f} mm and {:.0f} degrees", 1000 * shift.distance,
                     degrees(shift.angle)),
         result);
  }
}

void tell_of_bump(const Problem& problem, const Bump& bump, CameraResult& result) {
  const PoseGap gap = bump.step ? gap_between(Pose::Identity(), *bump.step) : problem.priors(bump.camera).start;
  const std::string size =
      bump.step ? fmt::format(" by about {:.0f} mm and {:.1f} degrees", 1000 * gap.distance, degrees(gap.angle)) : "";
  const std::string words =
      fmt::format("it was bumped{} between frames {} and {}", size, bump.last_before, bump.first_after);
  if (result.verdict == Verdict::good || result.verdict == Verdict::fair) {
    result.verdict = Verdict::weak;
    result.reason = fmt::format("this is its pose {} that, and the rest needs a calibration of its own",
                                result.frames.back() <= bump.last_before ? "before" : "after");
  }
  tell(Finding::bumped, words, result);
  if (result.covariance) widen(*result.covariance, gap);
}

}  // namespace rigfit::surface
