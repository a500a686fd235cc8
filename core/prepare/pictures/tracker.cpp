#include "core/prepare/pictures/tracker.h"

#include <algorithm>
#include <cmath>

#include "core/base/statistics.h"
#include "core/prepare/pictures/shrinking.h"

namespace rigfit::pictures {
namespace {

constexpr int kUsualWidth = 320;
constexpr float kFaintestCorner = 2;  // a mean squared gradient that noise does not reach
constexpr float kLeastTravel = 2.5F;  // pixels; a track that moves less may be on anything that stands still
constexpr std::size_t kLeastPoints = 3;

struct Corner {
  float rating = 0;
  int x = 0, y = 0;
};

// The best of each cell, and of those the best that keep their distance.
std::vector<Corner> best_corners(const Plane& rating, const TrackerOptions& options) {
  constexpr int kCell = 4;
  const int margin = options.radius + 1;
  std::vector<Corner> candidates;
  std::vector<float> highest(rating.width);
  for (int top = margin; top + kCell <= rating.height - margin; top += kCell) {
    const auto row = [&](int y) { return Eigen::ArrayXf::Map(rating.at(0, top + y), rating.width); };
    Eigen::ArrayXf::Map(highest.data(), rating.width) = row(0).max(row(1)).max(row(2).max(row(3)));
    for (int left = margin; left + kCell <= rating.width - margin; left += kCell) {
      const float best = Eigen::Array4f::Map(&highest[left]).maxCoeff();
      if (best < kFaintestCorner) continue;
      Corner corner{best, left, top};
      while (highest[corner.x] < best) ++corner.x;
      while (*rating.at(corner.x, corner.y) < best) ++corner.y;
      candidates.push_back(corner);
    }
  }
  std::vector<Corner> chosen;
  std::ranges::make_heap(candidates, {}, &Corner::rating);
  for (; !candidates.empty() && std::ssize(chosen) < options.seeds; candidates.pop_back()) {
    std::ranges::pop_heap(candidates, {}, &Corner::rating);
    const Corner& next = candidates.back();
    const auto crowds = [&](const Corner& other) {
      return std::max(std::abs(other.x - next.x), std::abs(other.y - next.y)) < options.spacing;
    };
    if (std::ranges::none_of(chosen, crowds)) chosen.push_back(next);
  }
  return chosen;
}

}  // namespace

Tracker::Tracker(int width, int height, int factor, const TrackerOptions& options)
    : options_(options), factor_(factor) {
  while (usual_level_ + 2 < Following::kMostLevels && 2 * (std::max(width, height) >> usual_level_) > 3 * kUsualWidth) {
    ++usual_level_;
  }
  following_.levels = usual_level_ + 1 + int(options.far_steps);
  for (int level = 0; level < following_.levels; ++level) {
    following_.from[level] = new_plane(width >> level, height >> level);
    following_.to[level] = new_plane(width >> level, height >> level);
  }
  for (Plane& plane : rating_.products) plane = new_plane(width >> usual_level_, height >> usual_level_);
  rating_.rating = new_plane(width >> usual_level_, height >> usual_level_);
  following_.radius = options.radius;
  for (int i = -options.radius; i <= options.radius; ++i) {
    following_.window[i + options.radius] = std::exp(-2 * float(i * i) / float(options.radius * options.radius));
  }
}

Plane Tracker::new_plane(int width, int height) {
  Plane plane{.width = width, .height = height};
  plane.origin = memory_.emplace_back(std::size_t(plane.stride()) * (height + 2 * Plane::kMargin)).data();
  plane.origin = plane.at(Plane::kMargin, Plane::kMargin);
  return plane;
}

void Tracker::add(int frame, const PictureView& picture, bool follows) {
  std::swap(following_.from, following_.to);
  shrink_brightness(picture, factor_, following_.to[0]);
  for (int level = 1; level < following_.levels; ++level) run(Halving{following_.to[level - 1], following_.to[level]});
  while (!follows && !live_.empty()) retire();
  since_break_ = follows ? since_break_ + 1 : 0;
  for (Live& live : live_) advance(live, frame);
  if (!live_.empty() && std::ssize(live_.front().bundle.frames) > options_.most_steps) retire();
  if (follows && (since_break_ - 1) % options_.seed_every == 0) seed(frame);
}

void Tracker::seed(int frame) {
  rating_.now = following_.to[usual_level_];
  rating_.before = following_.from[usual_level_];
  run(rating_);
  Live live{{.frames = {frame}}};
  const auto finest = [&](int pixel) { return (float(pixel) + 0.5F) * float(1 << usual_level_) - 0.5F; };
  for (const Corner& corner : best_corners(rating_.rating, options_)) {
    const Eigen::Vector2f at(finest(corner.x), finest(corner.y)), step = step_near(at);
    live.features.push_back({at.x(), at.y(), step.x(), step.y()});
    live.bundle.tracks.push_back({at});
  }
  live_.push_back(std::move(live));
}

// A new feature most likely moves as its neighbours do. Of the three nearest, one may be on something else.
Eigen::Vector2f Tracker::step_near(const Eigen::Vector2f& at) const {
  std::vector<std::pair<float, const Feature*>> near;
  const auto reach = float(4 * options_.spacing << usual_level_);
  for (const Live& live : live_) {
    for (const Feature& feature : live.features) {
      const float squared = (Eigen::Vector2f(feature.x, feature.y) - at).squaredNorm();
      if (!feature.lost && squared < reach * reach) near.emplace_back(squared, &feature);
    }
  }
  if (near.size() < 3) return Eigen::Vector2f::Zero();
  std::ranges::partial_sort(near, near.begin() + 3, {}, &decltype(near)::value_type::first);
  const auto middle = [&](float Feature::* part) {
    return median<float>({near[0].second->*part, near[1].second->*part, near[2].second->*part});
  };
  return {middle(&Feature::step_x), middle(&Feature::step_y)};
}

void Tracker::advance(Live& live, int frame) {
  following_.features = live.features.data();
  run(following_, int(live.features.size()));
  live.bundle.frames.push_back(frame);
  for (std::size_t i = 0; const Feature& feature : live.features) {
    if (!feature.lost) live.bundle.tracks[i].emplace_back(feature.x, feature.y);
    ++i;
  }
}

void Tracker::retire() {
  Bundle bundle = std::move(live_.front().bundle);
  live_.pop_front();
  std::erase_if(bundle.tracks, [&](const Track& track) {
    return track.size() < kLeastPoints ||
           (track.back() - track.front()).norm() < kLeastTravel * float(1 << usual_level_);
  });
  if (bundle.tracks.empty()) return;
  std::ranges::stable_sort(bundle.tracks, std::greater(), &Track::size);
  bundle.frames.resize(bundle.tracks.front().size());
  done_.push_back(std::move(bundle));
}

std::vector<Bundle> Tracker::finish() {
  while (!live_.empty()) retire();
  return std::move(done_);
}

}  // namespace rigfit::pictures
