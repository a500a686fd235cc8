#include "core/search/depth/voting.h"

#include <algorithm>

namespace rigfit::surface {
namespace {

using Eigen::Vector3f;

constexpr float kCell = 0.05F;      // metres
constexpr float kSameWay = 0.906F;  // cosine of 25 degrees

// A cube of vote counts.
class Ballot {
 public:
  explicit Ballot(double range)
      : side_(2 * int(range / kCell) + 2), counts_(Eigen::ArrayXf::Zero(side_ * side_ * side_)) {}

  float half_side() const { return float(side_) / 2; }

  void add(const Vector3f& cell, float weight) {
    if (cell.minCoeff() < 0 || cell.maxCoeff() >= float(side_)) return;
    counts_[(int(cell.z()) * side_ + int(cell.y())) * side_ + int(cell.x())] += weight;
  }

  // Makes each count that of the 2 x 2 x 2 cells from it upwards, so that no peak is split by a cell's border.
  void blur() {
    for (const int step : {1, side_, side_ * side_}) {
      // Each piece is read before the pieces that overlap it are changed.
      constexpr Eigen::Index kPiece = 32;
      for (Eigen::Index at = 0; at + step + kPiece <= counts_.size(); at += kPiece) {
        counts_.segment<kPiece>(at) += Eigen::Array<float, kPiece, 1>(counts_.segment<kPiece>(at + step));
      }
    }
  }

  // The highest place, in cells. Its surroundings are cleared.
  Vector3f take_peak() {
    constexpr int kCleared = 2;
    const int best =
        int(std::find(counts_.data(), counts_.data() + counts_.size(), counts_.maxCoeff()) - counts_.data());
    for (int z = -kCleared; z <= kCleared; ++z) {
      for (int y = -kCleared; y <= kCleared; ++y) {
        const int row = best + (z * side_ + y) * side_;
        for (int at = std::max(row - kCleared, 0); at <= row + kCleared && at < int(counts_.size()); ++at)
          counts_[at] = 0;
      }
    }
    return Eigen::Vector3i(best % side_ + 1, best / side_ % side_ + 1, best / side_ / side_ + 1).cast<float>();
  }

 private:
  int side_;
  Eigen::ArrayXf counts_;
};

Vector3f bin_centre(int bin) { return Eigen::Vector3i(bin / 25 - 2, bin / 5 % 5 - 2, bin % 5 - 2).cast<float>(); }

}  // namespace

void PositionVote::set_frame(std::size_t index, std::vector<Surfel> seen, const std::vector<Surfel>& known) {
  Frame& frame = frames_[index];
  frame.seen = std::move(seen);
  for (int bin = 0; bin < kDirectionBins; ++bin) {
    const float length = bin_centre(bin).norm();
    if (length < 1.2F || length > 2.9F) continue;  // no unit vector falls in this bin
    const Vector3f direction = bin_centre(bin) / length;
    for (const Surfel& surfel : known) {
      if (surfel.normal.dot(direction) > kSameWay) frame.known_facing[bin].emplace_back(surfel.point / kCell);
    }
  }
}

std::vector<Pose> PositionVote::peaks(const Matrix3& base_from_camera, const Vector3& centre, double range,
                                      int count) const {
  Ballot ballot(range);
  const Eigen::Matrix3f rotation = base_from_camera.cast<float>();
  const Vector3f corner = centre.cast<float>() / kCell - Vector3f::Constant(ballot.half_side());
  for (const Frame& frame : frames_) {
    for (const Surfel& seen : frame.seen) {
      const std::vector<Vector3f>& partners = frame.known_facing[direction_bin(rotation * seen.normal)];
      const Vector3f offset = rotation * seen.point / kCell + corner;
      const float weight = 1 / std::sqrt(float(partners.size() + 1));
      for (const Vector3f& known : partners) ballot.add(known - offset, weight);
    }
  }
  ballot.blur();
  std::vector<Pose> poses(count, Pose(base_from_camera));
  for (Pose& pose : poses) pose.translation() = ((ballot.take_peak() + corner) * kCell).cast<double>();
  return poses;
}

std::vector<Matrix3> rotations_around(const Matrix3& centre, double angle) {
  std::vector<Matrix3> rotations;
  for (int corner = 0; corner < 12; ++corner) {  // of an icosahedron
    Vector3 axis = Vector3::Zero();
    axis[corner % 3] = corner / 3 % 2 == 0 ? 1 : -1;
    axis[(corner + 1) % 3] = corner / 6 == 0 ? std::numbers::phi : -std::numbers::phi;
    rotations.emplace_back(centre * rotation_from_vector(angle * axis.normalized()));
  }
  return rotations;
}

std::vector<Matrix3> level_rotations(const std::vector<Surfel>& points) {
  constexpr int kPlanes = 3;
  constexpr int kHeadings = 20;
  std::vector<Surfel> left = points;
  std::vector<Matrix3> rotations;
  for (int plane = 0; plane < kPlanes && !left.empty(); ++plane) {
    std::array<int, kDirectionBins> counts{};
    for (const Surfel& surfel : left) ++counts[direction_bin(surfel.normal)];
    Vector3f up = bin_centre(int(std::ranges::max_element(counts) - counts.begin())).normalized();
    const auto faces_up = [&](const Surfel& surfel) { return surfel.normal.dot(up) > kSameWay; };
    for (int pass = 0; pass < 3; ++pass) {
      Vector3f sum = up;
      for (const Surfel& surfel : left) sum += faces_up(surfel) ? surfel.normal : Vector3f::Zero();
      up = sum.normalized();
    }
    std::erase_if(left, faces_up);
    const Vector3 axis = up.cast<double>().cross(Vector3::UnitZ());
    const Matrix3 level = rotation_from_vector(axis.normalized() * std::atan2(axis.norm(), up.z()));
    for (int heading = 0; heading < kHeadings; ++heading) {
      rotations.emplace_back(rotation_from_vector({0, 0, radians(360) * heading / kHeadings}) * level);
    }
  }
  return rotations;
}

}  // namespace rigfit::surface
