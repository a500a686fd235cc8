#include "core/terms/depth/workspace.h"

#include <algorithm>

#include "core/prepare/sampling.h"

namespace rigfit::surface {

void Agreement::add(const float* sums) {
  seen += sums[kSeen];
  agreeing += sums[kAgreeing];
  conflicts += sums[kConflicts];
}

Agreement& Agreement::operator+=(const Agreement& other) {
  return *this = {seen + other.seen, agreeing + other.agreeing, conflicts + other.conflicts};
}

Workspace::Workspace(const Problem& problem, std::unique_ptr<Matcher> matcher)
    : problem_(problem), matcher_(std::move(matcher)) {
  for (const View& view : problem.views) {
    const Pinhole& lens = view.map.lens;
    maps_.push_back({matcher_->share(view.map.cells), view.map.width, view.map.height, float(lens.fx), float(lens.fy),
                     float(lens.cx), float(lens.cy)});
  }
}

CloudData Workspace::add_cloud(const std::vector<Surfel>& surfels) {
  std::vector<float> values = to_blocks(surfels);
  const std::scoped_lock lock(clouds_mutex_);
  const std::vector<float>& blocks = clouds_.emplace_back(std::move(values));
  return {matcher_->share(blocks), int(blocks.size() / kBlockFloats)};
}

DepthModel Workspace::depth_model(int view, const RigState& state) const {
  const MapData& map = maps_[view];
  DepthModel model{.ray_to_u = 2 * map.fx / float(map.width), .ray_to_v = 2 * map.fy / float(map.height)};
  std::ranges::copy(state.depth[problem_.views[view].camera], model.coefficients);
  return model;
}

MatchTerm Workspace::term(CloudData cloud, std::optional<int> source, int target, const Pose& target_from_source,
                          const RigState& state) const {
  constexpr float kMinAlignment = 0.77F;  // 40 degrees
  MatchTerm term{.source = cloud,
                 .target = maps_[target],
                 .source_is_measured = source.has_value(),
                 .source_depth = source ? depth_model(*source, state) : DepthModel(),
                 .target_depth = depth_model(target, state),
                 .noise = kUsualNoise,
                 .min_alignment = kMinAlignment,
                 .columns = kPoseColumns};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column)
      term.target_from_source[row][column] = float(target_from_source(row, column));
  }
  return term;
}

void unpack_products(const float* sums, int columns, Products& products) {
  for (int b = 0; b < columns; ++b) {
    for (int a = 0; a <= b; ++a) products(a, b) = products(b, a) = sums[product_index(a, b)];
  }
}

}  // namespace rigfit::surface
