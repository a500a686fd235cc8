#include "core/terms/depth/overlap.h"

#include "core/base/parallel.h"
#include "core/base/statistics.h"
#include "core/terms/depth/match_point.h"
#include "core/terms/depth/pairing.h"

namespace rigfit::surface {
namespace {

constexpr float kMaxDistance = 0.05F;

std::vector<float> distances_of(const MatchTerm& term, int stride) {
  std::vector<float> distances;
  scalar::Match<float> match{};
  for (int point = 0; point < term.source.block_count * kBlockPoints; point += stride) {
    const float* values = term.source.blocks + point / kBlockPoints * kBlockFloats + point % kBlockPoints;
    if (scalar::associate(term, values, match) && match.aligned > 0 && std::abs(match.residual) < kMaxDistance) {
      distances.push_back(std::abs(match.residual));
    }
  }
  return distances;
}

Overlap summarise(const std::vector<float>& distances) {
  return distances.empty() ? Overlap() : Overlap{median(distances), int(distances.size())};
}

}  // namespace

RigState calibrated_state(const Problem& problem, const Calibration& calibration) {
  RigState state = starting_state(problem);
  for (std::size_t camera = 0; camera < problem.cameras.size(); ++camera) {
    const CameraResult* result = calibration.find(problem.cameras[camera]);
    state.mount_from_camera[camera] = result && !problem.views_of[camera].empty() ? result->pose : std::nullopt;
    if (!result) continue;
    state.depth[camera] = result->depth_correction.value_or(DepthCorrection());
    state.time_offsets[camera] = result->time_offset.value_or(calibration.time_offset.value_or(0));
  }
  return state;
}

OverlapDistances::OverlapDistances(const Problem& problem, const RigState& state, int stride) {
  Workspace workspace(problem, make_cpu_matcher());
  std::vector<bool> fixed(problem.cameras.size());
  for (int camera = 0; camera < int(fixed.size()); ++camera) fixed[camera] = !problem.on_wrist(camera);
  const Parameters parameters = parameters_of(problem, state);
  const std::vector<Pairing> pairings = pair_views(workspace, parameters, fixed);
  const PlacedViews placed(workspace, parameters);
  std::vector<std::vector<float>> found(pairings.size());
  parallel_for(pairings.size(), [&](std::size_t i) { found[i] = distances_of(placed.term(pairings[i]), stride); });
  for (std::size_t i = 0; i < pairings.size(); ++i) {
    const auto [source, target] = cameras_of(problem, pairings[i]);
    std::vector<float>& all = distances_[std::minmax(source, target)];
    all.insert(all.end(), found[i].begin(), found[i].end());
  }
}

Overlap OverlapDistances::between(std::pair<int, int> pair) const {
  return distances_.contains(pair) ? summarise(distances_.at(pair)) : Overlap();
}

Overlap OverlapDistances::of_camera(int camera) const { return summarise(all_of_camera(camera)); }

std::vector<float> OverlapDistances::all_of_camera(int camera) const {
  std::vector<float> all;
  for (const auto& [pair, distances] : distances_) {
    if (pair.first == camera || pair.second == camera) all.insert(all.end(), distances.begin(), distances.end());
  }
  return all;
}

}  // namespace rigfit::surface
