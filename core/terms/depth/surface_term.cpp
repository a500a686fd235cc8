#include "core/terms/depth/surface_term.h"

#include <algorithm>
#include <map>

#include "core/base/parallel.h"
#include "core/fit/rig_blocks.h"

namespace rigfit::surface {
namespace {

constexpr double kMinNoise = 0.002;  // at one metre; a finer sensor is still moved by a robot with errors of its own
constexpr double kMaxNoise = 0.012;
constexpr double kMinMatchesForNoise = 50;
constexpr double kGaussianSpread = 0.7;  // the weighted mean square that Tukey's weights leave of unit noise

int first_lens_column(const Pairing& pairing) { return pairing.source ? kViewColumns : kModelColumns; }

int columns_of(const PlacedViews& placed, const Pairing& pairing) {
  const bool has_lens = placed.fits_lens(pairing.target) || (pairing.source && placed.fits_lens(*pairing.source));
  return first_lens_column(pairing) + (has_lens ? kLensColumns * (pairing.source ? 2 : 1) : 0);
}

void chain_depth(const PlacedViews& placed, int index, int depth_column, int lens_column, Chain& chain) {
  const View& view = placed.problem().views[index];
  chain.add(depth_block(view.camera), depth_column);
  if (!placed.fits_lens(index)) return;
  const Pinhole lens =
      corrected_lens(view.map.lens, view.map.width, placed.parameters().values<3>(lens_block(view.camera)));
  chain.add(lens_block(view.camera), lens_column,
            Matrix3(Vector3(1, view.map.width / lens.fx, view.map.width / lens.fy).asDiagonal()));
  if (placed.problem().depth_from_pairs[view.camera]) {
    chain.add(lens_block(view.camera), depth_column + kDepthScale,
              Eigen::RowVector3d(lens.fx / view.map.lens.fx, 0, 0));
  }
}

Factor factor_of(const PlacedViews& placed, const Pairing& pairing, const float* sums, double weight) {
  const Problem& problem = placed.problem();
  const View& target = problem.views[pairing.target];
  const View& source = problem.views[pairing.source.value_or(pairing.target)];
  Chain chain(placed.parameters());
  chain_depth(placed, pairing.target, kPoseColumns, first_lens_column(pairing), chain);
  if (pairing.source) {
    chain_depth(placed, *pairing.source, kTargetColumns, kViewColumns + kLensColumns, chain);
    placed[pairing.target].chain_view(placed[*pairing.source], 0, chain);
  } else {
    chain.add(swell_block(problem.motion, pairing.link), kTargetColumns);
    placed[pairing.target].chain_link(pairing.link, 0, chain);
  }

  const int columns = columns_of(placed, pairing);
  Products products;
  unpack_products(sums, columns, products);
  return chain.factor(products.topLeftCorner(columns, columns), kResidualColumn, {source.frame, target.frame}, weight);
}

}  // namespace

void SurfaceTerm::add_blocks(Parameters& parameters) const {
  const Problem& problem = workspace_.problem();
  std::vector<bool> has_depth(problem.cameras.size());
  std::vector<bool> is_seen(problem.motion.robot ? problem.motion.robot->surfaces.size() : 0);
  for (const Pairing& pairing : pairings_) {
    for (const int view : {pairing.target, pairing.source.value_or(pairing.target)})
      has_depth[problem.views[view].camera] = true;
    if (!pairing.source) is_seen[pairing.link] = true;
  }
  for (int camera = 0; camera < int(has_depth.size()); ++camera) {
    if (has_depth[camera]) add_depth_correction(parameters, camera, problem.priors(camera));
  }
  for (int link = 0; link < int(is_seen.size()); ++link) {
    if (is_seen[link]) add_link(parameters, problem.motion, link, problem.settings);
  }
}

SurfaceTerm::Sums SurfaceTerm::match(const PlacedViews& placed, const Stage& stage, bool normal_noise) const {
  std::vector<MatchTerm> terms(pairings_.size());
  parallel_for(terms.size(), [&](std::size_t index) {
    const Pairing& pairing = pairings_[index];
    MatchTerm& term = terms[index] = placed.term(pairing);
    term.noise = float(noise_[index]);
    term.reach = float(stage.reach);
    term.block_stride = stage.stride;
    term.normal_noise = normal_noise;
    term.columns = columns_of(placed, pairing);
    if (normal_noise && !pairing.source) term.source = {};  // a model's normals have none
  });
  const int columns = terms.empty() ? 0 : std::ranges::max_element(terms, {}, &MatchTerm::columns)->columns;
  return {workspace_.sum(terms, columns), columns};
}

std::vector<Factor> SurfaceTerm::factors(const PlacedViews& placed, const Sums& sums, int stride) const {
  const double weight = stride * workspace_.problem().settings.independent_share;
  std::vector<Factor> result(pairings_.size());
  parallel_for(result.size(), [&](std::size_t index) {
    const float* own = sums.of(index);
    if (own[kAgreeing] > 0) result[index] = factor_of(placed, pairings_[index], own, weight);
  });
  return result;
}

std::vector<Factor> SurfaceTerm::linearise(const Parameters& parameters, const Stage& stage) {
  const PlacedViews placed(workspace_, parameters);
  sums_ = match(placed, stage, false);
  return factors(placed, sums_, stage.stride);
}

// It is measured from the difference between the two views' normals.
std::vector<Factor> SurfaceTerm::false_stiffness(const Parameters& parameters) const {
  const PlacedViews placed(workspace_, parameters);
  return factors(placed, match(placed, {}, true), 1);
}

// Each pair of cameras, and each camera against the robot, has its own level of noise.
void SurfaceTerm::reweigh() {
  struct Residuals {
    double weights = 0;
    double squares = 0;
  };
  std::map<std::pair<int, int>, Residuals> kinds;
  const auto kind_of = [&](std::size_t i) -> Residuals& {
    return kinds[cameras_of(workspace_.problem(), pairings_[i])];
  };
  for (std::size_t i = 0; i < pairings_.size(); ++i) {
    kind_of(i).weights += sums_.of(i)[kAgreeing];
    kind_of(i).squares += sums_.of(i)[product_index(kResidualColumn, kResidualColumn)];
  }
  for (std::size_t i = 0; i < pairings_.size(); ++i) {
    const Residuals& residuals = kind_of(i);
    if (residuals.weights < kMinMatchesForNoise) continue;
    const double ratio = residuals.squares / (residuals.weights * kGaussianSpread);
    noise_[i] = std::clamp(noise_[i] * std::pow(ratio, 0.65), kMinNoise, kMaxNoise);
  }
}

std::vector<Agreement> SurfaceTerm::tally_links(int camera) const {
  const Problem& problem = workspace_.problem();
  std::vector<Agreement> links(problem.motion.robot ? problem.motion.robot->surfaces.size() : 0);
  for (std::size_t i = 0; i < pairings_.size(); ++i) {
    if (cameras_of(problem, pairings_[i]) == std::pair(kRobot, camera))
      links[pairings_[i].link] += agreement_of(sums_.of(i));
  }
  return links;
}

DepthFit SurfaceTerm::tally(int camera, const std::vector<bool>& ignored) const {
  const Problem& problem = workspace_.problem();
  DepthFit fit;
  std::vector<ViewFit> views(problem.views.size());
  for (std::size_t i = 0; const Pairing& pairing : pairings_) {
    const Agreement agreement = agreement_of(sums_.of(i++));
    if (pairing.source) {
      views[pairing.target].scene += agreement;
      views[*pairing.source].scene += agreement;
    } else if (problem.views[pairing.target].camera == camera && (ignored.empty() || !ignored[pairing.link])) {
      views[pairing.target].robot += agreement;
      if (!problem.motion.is_tool(pairing.link)) fit.arm += agreement;
    }
  }
  for (const int view : workspace_.views_in_time(camera)) {
    fit.robot += views[view].robot;
    fit.scene += views[view].scene;
    fit.views.push_back({problem.views[view].frame, views[view].robot, views[view].scene});
  }
  return fit;
}

std::vector<CloudData> SurfaceTerm::scenes() const {
  std::vector<CloudData> clouds(workspace_.problem().views.size());
  for (const Pairing& pairing : pairings_) {
    if (pairing.source) clouds[*pairing.source] = pairing.cloud;
  }
  return clouds;
}

}  // namespace rigfit::surface
