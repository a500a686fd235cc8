#pragma once

#include <vector>

#include "core/fit/term.h"
#include "core/terms/depth/pairing.h"

namespace rigfit::surface {

// Point-to-plane distances between each pairing's cloud and its view. The device sums them by the relative pose, and
// the chain rule spreads that over the blocks. Each frame is a group.
class SurfaceTerm : public Term {
 public:
  SurfaceTerm(Workspace& workspace, std::vector<Pairing> pairings, double noise = kUsualNoise)
      : workspace_(workspace), pairings_(std::move(pairings)), noise_(pairings_.size(), noise) {}

  void add_blocks(Parameters& parameters) const override;
  std::vector<Factor> linearise(const Parameters& parameters, const Stage& stage) override;
  void reweigh() override;
  std::vector<Factor> false_stiffness(const Parameters& parameters) const override;

  const std::vector<Pairing>& pairings() const { return pairings_; }

  // A pairing's sums in the last linearisation.
  const float* sums(std::size_t pairing) const { return &sums_[pairing * sums_size(kAllColumns)]; }

 private:
  std::vector<float> match(const PlacedViews& placed, const Stage& stage, bool normal_noise) const;
  std::vector<Factor> factors(const PlacedViews& placed, const std::vector<float>& sums, int stride) const;

  Workspace& workspace_;
  std::vector<Pairing> pairings_;
  std::vector<double> noise_;  // for each pairing
  std::vector<float> sums_;
};

}  // namespace rigfit::surface
