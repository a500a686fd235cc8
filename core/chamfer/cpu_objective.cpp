#include "core/chamfer/cpu_objective.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <limits>
#include <optional>

#include "core/base/parallel.h"
#include "core/chamfer/terms.h"
#include "core/geometry/cloud_index.h"
#include "core/geometry/nearest_neighbours.h"

namespace rigfit::chamfer {
namespace {

constexpr float kUnlimited = std::numeric_limits<float>::infinity();
constexpr float kReachMargin = 1.3F;  // on the squared distance; the cut seldom grows more than this in one step

// What one search keeps from step to step.
class Matcher {
 public:
  // Most points are trimmed away, and those far from the target cost the most to match. So it looks only a little
  // beyond the last step's cut, and again without a limit if that proves too little.
  Cut match(const CloudSpan& source, const PoseRows& pose, const CloudSpan& target, int kept,
            const Trimming& trimming) {
    while (true) {
      find_neighbours(source, pose, target, neighbours_, reach_);
      list_found(source.size);
      const Cut cut = std::ssize(found_) >= kept ? select(kept) : Cut{kUnlimited, 0};
      const float needed = squared_reach(cut, trimming);
      const bool enough = needed < reach_ || reach_ == kUnlimited;
      reach_ = needed * kReachMargin;
      if (enough) return cut;
    }
  }

  SearchSums sum(const Side& source, const PoseRows& pose, const Side& target, const Cut& cut,
                 const Trimming& trimming) const {
    SearchSums sums{};
    for (const int point : found_) {
      const float weight = trim_weight(neighbours_.squared_distance[point], cut, trimming);
      if (weight > 0) add_match(source, point, target, neighbours_.index[point], pose, weight, trimming.huber, sums);
    }
    return sums;
  }

 private:
  void list_found(int points) {
    found_.resize(points);
    squares_.resize(points);
    int count = 0;
    for (int point = 0; point < points; ++point) {
      const float square = neighbours_.squared_distance[point];
      found_[count] = point;
      squares_[count] = square;
      count += square < kUnlimited ? 1 : 0;
    }
    found_.resize(count);
    squares_.resize(count);
  }

  Cut select(int kept) {
    hwy::VQSelect(squares_.data(), squares_.size(), kept - 1, hwy::SortAscending());
    const float square = squares_[kept - 1];
    const auto inside = std::count(squares_.begin(), squares_.begin() + kept, square);
    const auto outside = std::count(squares_.begin() + kept, squares_.end(), square);
    return {square, float(inside) / float(inside + outside)};
  }

  Neighbours neighbours_;
  float reach_ = kUnlimited;
  std::vector<int> found_;  // the points with a neighbour in reach
  std::vector<float> squares_;
};

class CpuObjective : public Objective {
 public:
  explicit CpuObjective(const Batch& batch) : batch_(batch), matchers_(batch.searches.size()) {
    for (const Batch::View& view : batch.views) corrected_.emplace_back(view.corrected ? view.cloud : CloudSpan{});
  }

  void evaluate(const CameraState* cameras, CameraLoss* losses, void* /*stream*/) override {
    for (std::size_t view = 0; view < corrected_.size(); ++view) {
      corrected_[view].deform([&](std::size_t number, Leaf& leaf) {
        correct_leaf(batch_.views[view].cloud.leaves[number], cameras[batch_.views[view].camera], leaf);
      });
    }
    std::vector<SearchSums> shares(matchers_.size());
    parallel_for(shares.size(), [&](std::size_t search) { shares[search] = run_search(search, cameras); });
    std::vector<Pull> pulls(batch_.searches_of_camera.size());
    for (std::size_t search = 0; search < shares.size(); ++search) {
      pulls[batch_.views[batch_.searches[search].source].camera].add(shares[search].source);
      pulls[batch_.views[batch_.searches[search].target].camera].add(shares[search].target);
    }
    for (std::size_t i = 0; i < pulls.size(); ++i) losses[i] = camera_loss(cameras[i], pulls[i]);
  }

 private:
  CloudSpan cloud(int view) const {
    return batch_.views[view].corrected ? corrected_[view].span() : batch_.views[view].cloud;
  }

  Side side(int view) const {
    return {cloud(view).leaves, batch_.views[view].corrected ? batch_.views[view].cloud.leaves : nullptr};
  }

  SearchSums run_search(std::size_t number, const CameraState* cameras) {
    const Search& search = batch_.searches[number];
    const PoseRows pose = target_from_source(search, cameras[batch_.views[search.source].camera],
                                             cameras[batch_.views[search.target].camera]);
    Matcher& matcher = matchers_[number];
    const Cut cut = matcher.match(cloud(search.source), pose, cloud(search.target), search.kept, batch_.trimming);
    return settle(matcher.sum(side(search.source), pose, side(search.target), cut, batch_.trimming), pose, search);
  }

  const Batch& batch_;
  std::vector<CloudIndex> corrected_;  // for each view; empty where it is not corrected
  std::vector<Matcher> matchers_;
};

}  // namespace

std::unique_ptr<Objective> cpu_objective(const Batch& batch) { return std::make_unique<CpuObjective>(batch); }

}  // namespace rigfit::chamfer
