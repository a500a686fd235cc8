#pragma once

#include <vector>

#include "core/fit/term.h"
#include "core/terms/depth/pairing.h"

namespace rigfit::surface {

// Point-to-plane distances between each pairing's cloud and its view. The device sums them by the relative pose, and
// the chain rule spreads that over the blocks. Each frame is a group. Only a camera that has a lens block pays for its
// lens.
class SurfaceTerm : public Term {
 public:
  SurfaceTerm(const Workspace& workspace, std::vector<Pairing> pairings, double noise = kUsualNoise)
      : workspace_(workspace), pairings_(std::move(pairings)), noise_(pairings_.size(), noise) {}

  void add_blocks(Parameters& parameters) const override;
  std::vector<Factor> linearise(const Parameters& parameters, const Stage& stage) override;
  void reweigh() override;
  std::vector<Factor> false_stiffness(const Parameters& parameters) const override;

  // How a camera agreed with each link in the last linearisation, and with all but the links that are `ignored`.
  std::vector<Agreement> tally_links(int camera) const;
  DepthFit tally(int camera, const std::vector<bool>& ignored) const;

  // Each view's points without the robot; empty if nothing is matched with them.
  std::vector<CloudData> scenes() const;

 private:
  // Each pairing's, with room for so many columns.
  struct Sums {
    std::vector<float> values;
    int columns = 0;

    const float* of(std::size_t pairing) const { return &values[pairing * sums_size(columns)]; }
  };

  Sums match(const PlacedViews& placed, const Stage& stage, bool normal_noise) const;
  std::vector<Factor> factors(const PlacedViews& placed, const Sums& sums, int stride) const;

  const Workspace& workspace_;
  std::vector<Pairing> pairings_;
  std::vector<double> noise_;  // for each pairing
  Sums sums_;
};

}  // namespace rigfit::surface
