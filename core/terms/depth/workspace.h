#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "core/terms/depth/matcher.h"
#include "core/terms/depth/rig_state.h"

namespace rigfit::surface {

// The depth's standard deviation at one metre that a fit starts from: that of a small stereo camera.
constexpr double kUsualNoise = 0.004;

// The sum of some terms' tallies; see Tally.
struct Agreement {
  double seen = 0;
  double agreeing = 0;
  double conflicts = 0;

  void add(const float* sums);
  Agreement& operator+=(const Agreement& other);
  double agreeing_share() const { return agreeing / std::max(seen, 1.0); }
  double conflict_share() const { return conflicts / std::max(conflicts + agreeing, 1.0); }
};

// A problem's data on a device.
class Workspace {
 public:
  Workspace(const Problem& problem, std::unique_ptr<Matcher> matcher);

  const Problem& problem() const { return problem_; }

  CloudData add_cloud(const std::vector<Surfel>& surfels);

  // A term that projects `cloud` into view `target`. `source` is the view that the cloud came from, if any.
  MatchTerm term(CloudData cloud, std::optional<int> source, int target, const Pose& target_from_source,
                 const RigState& state) const;

  std::vector<float> sum(std::span<const MatchTerm> terms, int columns) {
    return terms.empty() ? std::vector<float>() : matcher_->sum(terms, columns);
  }

 private:
  DepthModel depth_model(int view, const RigState& state) const;

  const Problem& problem_;
  std::mutex clouds_mutex_;
  std::deque<std::vector<float>> clouds_;
  std::vector<MapData> maps_;
  std::unique_ptr<Matcher> matcher_;  // last, so that it goes before the data that it borrows
};

// The products in a term's sums as a symmetric matrix, of which the first `columns` rows and columns are set.
using Products = Eigen::Matrix<double, kAllColumns, kAllColumns>;
void unpack_products(const float* sums, int columns, Products& products);

}  // namespace rigfit::surface
