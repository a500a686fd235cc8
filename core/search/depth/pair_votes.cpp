#include "core/search/depth/pair_votes.h"

#include <algorithm>
#include <numbers>
#include <optional>

namespace rigfit::surface {
namespace {

using Eigen::Vector3f;

constexpr int kLengths = 24;  // bins across the known shape
constexpr int kAngles = 9;    // in half a turn
constexpr int kTurns = 30;    // in a whole one
constexpr float kPi = std::numbers::pi_v<float>;

// It puts the surfel at the origin, facing along x.
Eigen::Isometry3f frame_of(const Surfel& surfel) {
  Eigen::Matrix3f axes;
  const Vector3f normal = surfel.normal.normalized(), across = normal.unitOrthogonal();
  axes << normal, across, normal.cross(across);
  return Eigen::Isometry3f(Eigen::Matrix3f(axes.transpose())) * Eigen::Translation3f(-surfel.point);
}

struct Feature {
  int key;
  float turn;  // of the second surfel about the first one's normal, in bins
};

std::optional<Feature> feature_of(const Eigen::Isometry3f& first, const Surfel& second, float size) {
  const Vector3f place = first * second.point, normal = first.linear() * second.normal;
  const float length = place.norm();
  int key = int(length / size * kLengths);
  if (key == 0 || key >= kLengths) return std::nullopt;
  for (const float cosine : {place.x() / length, normal.dot(place) / length, normal.x()})
    key = key * kAngles + std::min(int(std::acos(std::clamp(cosine, -1.0F, 1.0F)) / kPi * kAngles), kAngles - 1);
  return Feature{key, std::atan2(place.z(), place.y()) / (2 * kPi) * kTurns};
}

struct KnownPair {
  int first;
  float turn;
};
using PairTable = std::vector<std::vector<KnownPair>>;  // by key

PairTable table_of(const std::vector<Surfel>& known, float size) {
  PairTable table(std::size_t(kLengths) * kAngles * kAngles * kAngles);
  for (int first = 0; first < std::ssize(known); ++first) {
    const Eigen::Isometry3f frame = frame_of(known[first]);
    for (const Surfel& second : known) {
      if (const auto feature = feature_of(frame, second, size)) table[feature->key].push_back({first, feature->turn});
    }
  }
  return table;
}

}  // namespace

std::vector<Pose> poses_by_pairs(const std::vector<Surfel>& seen, const std::vector<Surfel>& known, std::size_t count) {
  Eigen::AlignedBox3f bounds;
  for (const Surfel& surfel : known) bounds.extend(surfel.point);
  const float size = bounds.diagonal().norm();
  if (known.size() < 2 || size == 0) return {};
  const PairTable table = table_of(known, size);
  std::vector<Pose> poses(std::min(count, seen.size()));
  for (std::size_t i = 0; i < poses.size(); ++i) {
    const Eigen::Isometry3f frame = frame_of(seen[i * seen.size() / poses.size()]);
    std::vector<float> votes(known.size() * kTurns);
    for (const Surfel& second : seen) {
      const std::optional<Feature> feature = feature_of(frame, second, size);
      if (!feature) continue;
      const float weight = 1 / std::sqrt(float(table[feature->key].size() + 1));
      for (const KnownPair& pair : table[feature->key])
        votes[pair.first * kTurns + int(std::lround(pair.turn - feature->turn + kTurns)) % kTurns] += weight;
    }
    const auto best = std::ranges::max_element(votes) - votes.begin();
    const Eigen::AngleAxisf turn(2 * kPi * float(best % kTurns) / kTurns, Vector3f::UnitX());
    const Eigen::Isometry3d pose = (frame_of(known[best / kTurns]).inverse() * turn * frame).cast<double>();
    poses[i] = Eigen::Translation3d(pose.translation()) * Eigen::Quaterniond(pose.linear()).normalized();
  }
  return poses;
}

}  // namespace rigfit::surface
