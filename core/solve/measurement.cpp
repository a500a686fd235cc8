#include "core/solve/measurement.h"

#include "core/depth/chamfer_metric.h"
#include "core/terms/depth/overlap.h"
#include "core/terms/depth/pairing.h"

namespace rigfit {
namespace {

using surface::OverlapDistances;

std::vector<PairMeasurement> measure(const surface::Problem& problem, const ChamferMetric& metric,
                                     const surface::RigState& state) {
  const OverlapDistances overlaps(problem, state, 1);
  const std::vector<Camera>& cameras = problem.cameras;
  std::vector<PairMeasurement> pairs;
  for (const PairDistance& pair : metric.measure(state.mount_from_camera)) {
    pairs.push_back({cameras[pair.first].name, cameras[pair.second].name, pair.metres,
                     overlaps.between({pair.first, pair.second})});
  }
  for (int camera = 0; camera < int(cameras.size()); ++camera) {
    const std::string& name = cameras[camera].name;
    if (problem.on_wrist(camera)) {
      pairs.push_back({name, name, std::nullopt, overlaps.between({camera, camera})});
    } else if (problem.motion.robot) {
      pairs.push_back({name, "robot", std::nullopt, overlaps.between({surface::kRobot, camera})});
    }
  }
  return pairs;
}

}  // namespace

Measurement measure_session(const Session& session, const Settings& settings,
                            const std::optional<Calibration>& calibration) {
  const surface::Problem problem = surface::prepare_problem(session, settings.surface);
  const ChamferMetric metric(session, settings.measure);
  Measurement measurement{.before = measure(problem, metric, surface::starting_state(problem))};
  if (calibration) measurement.after = measure(problem, metric, surface::calibrated_state(problem, *calibration));
  return measurement;
}

}  // namespace rigfit
