#include "core/markers/triangulation.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <functional>

namespace rigfit::markers {
namespace {

constexpr int kCentre = -1;
constexpr double kAgreedPx = 5;
constexpr double kAgreedShareOfSide = 0.2;
constexpr double kLeastNoisePx = 0.1;
constexpr std::size_t kFewViews = 8;

using Group = std::vector<const Sighting*>;

struct Point {
  Vector3 position = Vector3::Zero();
  Matrix3 covariance;  // for one pixel of noise
  double error_px = 0;
  double disagreement = 0;             // above 1 if a view misses by more than it may
  const Sighting* furthest = nullptr;  // the view that does so most
};

// The linear (DLT) equations in their inhomogeneous form, solved again with each view weighed by its distance.
Point triangulate_point(const std::vector<View>& views, const Group& group, int corner) {
  const auto ray_of = [&](const Sighting& seen) {
    return corner == kCentre ? centre_of(seen.rays) : seen.rays[corner];
  };
  Point point;
  for (const bool weighed : {false, true}) {
    Matrix3 normal = Matrix3::Zero();
    Vector3 right = Vector3::Zero();
    for (const Sighting* seen : group) {
      const Pose& camera = *views[seen->view].camera.world_from_camera;
      Eigen::Matrix<double, 3, 2> planes =
          camera.linear().leftCols<2>() - camera.linear().col(2) * ray_of(*seen).transpose();
      if (weighed) planes *= views[seen->view].lens.focal().mean() / (camera.inverse() * point.position).z();
      normal += planes * planes.transpose();
      right += planes * (planes.transpose() * camera.translation());
    }
    point.covariance = normal.inverse();
    point.position = point.covariance * right;
  }
  for (const Sighting* seen : group) {
    const Vector3 ahead = views[seen->view].camera.world_from_camera->inverse() * point.position;
    const double miss = ahead.z() > 0 ? (seen->pixels_per_unit[0] * (ahead.hnormalized() - ray_of(*seen))).norm() : 1e9;
    const double allowed = std::max(kAgreedPx, kAgreedShareOfSide * std::sqrt(area_of(seen->pixels)));
    point.error_px += miss / double(group.size());
    if (!point.furthest || miss / allowed > point.disagreement) point.furthest = seen;
    point.disagreement = std::max(point.disagreement, miss / allowed);
  }
  return point;
}

// Among few views, a wrong one can pull the point so far that another misses it by more.
const Sighting* most_in_the_way(const std::vector<View>& views, const Group& group) {
  return std::ranges::min(group, {}, [&](const Sighting* doubted) {
    Group others = group;
    std::erase(others, doubted);
    return triangulate_point(views, others, kCentre).error_px;
  });
}

// The located views, less those that disagree on the marker's centre; empty unless most of them agree.
Group agreeing(const std::vector<View>& views, std::span<const Sighting> sightings) {
  Group group;
  for (const Sighting& seen : sightings) {
    if (views[seen.view].camera.world_from_camera) group.push_back(&seen);
  }
  for (const std::size_t least = std::max<std::size_t>(2, group.size() / 2 + 1); group.size() >= least;) {
    const Point point = triangulate_point(views, group, kCentre);
    if (point.disagreement <= 1) return group;
    if (group.size() == least) break;
    std::erase(group, group.size() > kFewViews ? point.furthest : most_in_the_way(views, group));
  }
  return {};
}

ObservedMarker centre_from(const std::vector<View>& views, const Group& group) {
  const Point point = triangulate_point(views, group, kCentre);
  return {.position = point.position, .error_px = point.error_px};
}

ObservedMarker pose_from(const std::vector<View>& views, const Group& group) {
  ObservedMarker marker;
  Matrix3 covariance = Matrix3::Zero();
  for (int i = 0; i < 4; ++i) {
    const Point point = triangulate_point(views, group, i);
    marker.corners[i] = point.position;
    marker.position += point.position / 4;
    marker.error_px += point.error_px / 4;
    covariance += point.covariance / 4;
  }
  Matrix3 scatter = Matrix3::Zero();
  for (const Vector3& corner : marker.corners)
    scatter += (corner - marker.position) * (corner - marker.position).transpose();
  marker.normal = Eigen::SelfAdjointEigenSolver<Matrix3>().computeDirect(scatter).eigenvectors().col(0);
  const std::array<Vector3, 4>& corners = marker.corners;
  if (marker.normal.dot((corners[3] - corners[0]).cross(corners[1] - corners[0])) < 0) marker.normal *= -1;
  const double depth_sigma =
      std::hypot(kLeastNoisePx, marker.error_px) * std::sqrt(marker.normal.dot(covariance * marker.normal));
  marker.normal_sigma = depth_sigma / std::sqrt(scatter.trace() / 2);
  return marker;
}

bool is_finite(const ObservedMarker& marker) { return std::isfinite(marker.position.sum() + marker.normal_sigma); }

std::vector<ObservedMarker> triangulate_all(const Robot& robot, const std::vector<View>& views,
                                            ObservedMarker (*triangulate)(const std::vector<View>&, const Group&)) {
  const std::vector<Sighting> sightings = sightings_in(robot, views);
  std::vector<ObservedMarker> markers;
  for (const std::span<const Sighting> own : by_marker(sightings)) {
    const Group group = agreeing(views, own);
    if (int(group.size()) < robot.settings.min_cameras_per_marker) continue;
    ObservedMarker marker = triangulate(views, group);
    marker.id = robot.markers[own[0].marker].id;
    for (const Sighting* seen : group) marker.cameras.push_back(views[seen->view].name);
    if (is_finite(marker)) markers.push_back(marker);
  }
  return markers;
}

}  // namespace

std::vector<ObservedMarker> triangulate_centres(const Robot& robot, const std::vector<View>& views) {
  return triangulate_all(robot, views, centre_from);
}

std::vector<ObservedMarker> triangulate_marker_poses(const Robot& robot, const std::vector<View>& views) {
  return triangulate_all(robot, views, pose_from);
}

std::optional<ObservedMarker> triangulate_marker(const std::vector<View>& views, std::span<const Sighting> sightings) {
  const Group group = agreeing(views, sightings);
  if (group.empty()) return std::nullopt;
  const ObservedMarker marker = pose_from(views, group);
  return is_finite(marker) ? std::optional(marker) : std::nullopt;
}

std::vector<std::span<const Sighting>> by_marker(std::span<const Sighting> sightings) {
  std::vector<std::span<const Sighting>> groups;
  while (!sightings.empty()) {
    const auto end = std::ranges::find_if(sightings, [&](const Sighting& other) {
      return other.marker != sightings[0].marker || other.shot != sightings[0].shot;
    });
    groups.emplace_back(sightings.begin(), end);
    sightings = {end, sightings.end()};
  }
  return groups;
}

}  // namespace rigfit::markers
