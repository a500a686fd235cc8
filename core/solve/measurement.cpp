#include "core/solve/measurement.h"

#include <algorithm>

#include "core/depth/calibrated_view.h"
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

// Depth from pairs is in proportion to the focal length.
Session with_fitted_lenses(Session session, const Calibration& calibration) {
  for (std::size_t camera = 0; camera < session.cameras.size(); ++camera) {
    const CameraResult* result = calibration.find(session.cameras[camera]);
    auto& read = session.depth[camera].read;
    if (!read || !result) continue;
    read = [read, result, from_pairs = session.cameras[camera].depth_source == "stereo"](int frame) {
      DepthImage image = read(frame);
      const Pinhole lens = fitted_lens(*result, image.width, image.height).value_or(image.lens);
      if (from_pairs) image.metres_per_unit *= lens.fx / image.lens.fx;
      image.lens = lens;
      return image;
    };
  }
  return session;
}

}  // namespace

Measurement measure_session(const Session& session, const Settings& settings,
                            const std::optional<Calibration>& calibration) {
  const surface::Problem problem = surface::prepare_problem(session, settings.surface);
  ChamferMetric metric(session, settings.measure);
  Measurement measurement{.before = measure(problem, metric, surface::starting_state(problem))};
  if (!calibration) return measurement;
  const auto has_fitted_lens = [](const CameraResult& one) {
    return one.lens && one.lens->source != LensSource::given;
  };
  if (std::ranges::any_of(calibration->cameras, has_fitted_lens)) {
    metric = ChamferMetric(with_fitted_lenses(session, *calibration), settings.measure);
  }
  measurement.after = measure(problem, metric, surface::calibrated_state(problem, *calibration));
  return measurement;
}

}  // namespace rigfit
