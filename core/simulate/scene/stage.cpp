#include "core/simulate/scene/stage.h"

#include <algorithm>

#include "core/base/random.h"

namespace rigfit::markers {
namespace {

constexpr double kFocalPerWidth = 0.9;
constexpr double kUnlimitedTravel = 0.1;  // to either side, for a linear joint with no limits
constexpr double kSlip = 0.3 * kMillimetre;
constexpr double kMostShakePx = 5;
constexpr int kPoseAttempts = 200;
constexpr int kRingCameras = 6;
constexpr double kRingPerExtent = 1.6;
constexpr double kRingPerMarkerSide = 25;

Vector3 normal_vector(Random& random, double sigma) {
  return {random.normal(0, sigma), random.normal(0, sigma), random.normal(0, sigma)};
}

std::vector<double> random_joints(const KinematicTree& tree, Random& random) {
  std::vector<double> joints;
  for (const Variable& variable : tree.variables) {
    const double reach = variable.type == JointType::linear ? kUnlimitedTravel : radians(180);
    joints.push_back(std::isfinite(variable.lower) ? random.uniform(variable.lower, variable.upper)
                                                   : random.uniform(-reach, reach));
  }
  return joints;
}

std::vector<StagedMarker> place_markers(const Robot& robot, const std::vector<double>& joints) {
  const std::vector<Pose> links = robot.tree.link_poses<double>(joints);
  std::vector<StagedMarker> markers(robot.markers.size());
  std::ranges::transform(robot.markers, markers.begin(), [&](const Marker& marker) {
    return StagedMarker{marker, links[marker.link] * marker.link_from_marker};
  });
  return markers;
}

// Around the markers of this pose, near enough to read them.
std::vector<TestCamera> ring_of_cameras(const Robot& robot, const std::vector<double>& joints) {
  Eigen::AlignedBox3d reach;
  for (const StagedMarker& staged : place_markers(robot, joints)) reach.extend(staged.world_from_marker.translation());
  const double distance =
      std::max(kRingPerExtent * reach.diagonal().norm(), kRingPerMarkerSide * robot.markers[0].size);
  std::vector<TestCamera> cameras;
  for (int i = 0; i < kRingCameras; ++i) {
    const double angle = radians(360) * i / kRingCameras;
    const Vector3 direction = Vector3(std::cos(angle), std::sin(angle), i % 2 == 0 ? 0.7 : 1.1).normalized();
    cameras.push_back({std::string(1, char('a' + i)), reach.center() + distance * direction, reach.center()});
  }
  return cameras;
}

StagedCamera place_camera(const TestCamera& planned, const Staging& staging, SceneKind kind, Random& random) {
  const double distance = (planned.target - planned.position).norm();
  const Vector3 eye = planned.position + normal_vector(random, 0.03 * distance);
  const Vector3 target = planned.target + normal_vector(random, 0.01 * distance);
  StagedCamera camera{planned.name, look_at(eye, target, random.normal(0, 0.05))};
  const double focal = kFocalPerWidth * staging.width;
  camera.lens = {{focal, focal, (staging.width - 1) / 2.0, (staging.height - 1) / 2.0}, {0, 0, 0, 0, 0}};
  camera.blur_px = 0.5;
  camera.noise = 1;
  if (kind != SceneKind::clean) {
    const double zoom = random.normal(1, 0.05);
    camera.lens.zoom(zoom, zoom, normal_vector(random, 0.005 * staging.width).head<2>());
    camera.lens.distortion = {random.normal(-0.12, 0.04), random.normal(0.05, 0.02), random.normal(0, 5e-4),
                              random.normal(0, 5e-4), 0};
    camera.blur_px = random.uniform(0.7, 1.2);
    camera.noise = 3;
    camera.gamma = 2.2;
  }
  camera.calibrated_lens = camera.lens;
  const double drift = random.normal(1, kind == SceneKind::worn ? 0.005 : 0);
  camera.calibrated_lens.zoom(drift, drift);
  camera.seed = random.index(1 << 30);
  return camera;
}

// How many of the moving markers are sunk into the board or outside a camera's picture. The ring of cameras that
// stands in for none looks from above, so then those that face down count too.
int awkwardness(const Robot& robot, const std::vector<double>& joints, const std::vector<StagedCamera>& cameras) {
  const std::vector<StagedMarker> markers = place_markers(robot, joints);
  const auto board =
      std::ranges::find_if(markers, [&](const StagedMarker& staged) { return robot.on_board(staged.marker); });
  int count = 0;
  for (const StagedMarker& staged : markers) {
    if (robot.on_board(staged.marker)) continue;
    const Vector3 centre = staged.world_from_marker.translation();
    count += board != markers.end() && (board->world_from_marker.inverse() * centre).z() < staged.marker.size;
    count += cameras.empty() && staged.world_from_marker.linear()(2, 2) < -0.3;
    for (const StagedCamera& camera : cameras) {
      const Vector3 ahead = camera.world_from_camera.inverse() * centre;
      count +=
          (ahead.head<2>().cwiseAbs().cwiseProduct(camera.lens.focal()) - ahead.z() * camera.lens.centre()).maxCoeff() >
          0;
    }
  }
  return count;
}

std::vector<double> pose_in_view(const Robot& robot, const std::vector<StagedCamera>& cameras, Random& random) {
  std::vector<std::vector<double>> poses(kPoseAttempts);
  std::ranges::generate(poses, [&] { return random_joints(robot.tree, random); });
  return *std::ranges::min_element(poses, {}, [&](const auto& joints) { return awkwardness(robot, joints, cameras); });
}

void cover_last_block(const Robot& robot, std::vector<StagedMarker>& markers) {
  const std::vector<Block> blocks = blocks_of(robot.tree, robot.marked_links());
  if (blocks.empty()) return;
  std::erase_if(markers, [&](const StagedMarker& staged) {
    return std::ranges::count(blocks.back().links, staged.marker.link) > 0;
  });
}

void make_harsh(StagedScene& scene, Random& random) {
  scene.ink = 0.004F;
  scene.shade = 0.25F;
  scene.glare = 0.2F;
  for (StagedCamera& camera : scene.cameras) {
    const double angle = random.uniform(0, radians(180));
    camera.shake_px = random.uniform(0, kMostShakePx) * Vector2(std::cos(angle), std::sin(angle));
  }
}

}  // namespace

StagedScene stage_scene(const Robot& robot, SceneKind kind, std::uint64_t seed, const std::vector<double>& joints) {
  Random random(seed);
  StagedScene scene{kind, joints};
  const auto place_cameras = [&](const std::vector<TestCamera>& plan) {
    for (const TestCamera& planned : plan) scene.cameras.push_back(place_camera(planned, robot.staging, kind, random));
  };
  place_cameras(robot.staging.cameras);
  if (joints.empty()) scene.joints = pose_in_view(robot, scene.cameras, random);
  if (scene.cameras.empty()) place_cameras(ring_of_cameras(robot, scene.joints));
  scene.markers = place_markers(robot, scene.joints);
  for (StagedMarker& staged : scene.markers) {
    Random own(seed ^ std::uint64_t(staged.marker.id + 1) << 32);  // so that a seed gives one robot in any pose
    const double wear = kind == SceneKind::worn ? 1 : 0;
    const Vector3 slip{own.normal(0, kSlip * wear), own.normal(0, kSlip * wear), 0};
    const double spin = staged.marker.spin_known ? own.normal(0, radians(0.5) * wear) : own.uniform(0, radians(360));
    staged.world_from_marker = staged.world_from_marker * pose_from_xyz_rpy(slip, {0, 0, spin});
  }
  if (kind == SceneKind::harsh) make_harsh(scene, random);
  if (kind == SceneKind::hidden) cover_last_block(robot, scene.markers);
  return scene;
}

}  // namespace rigfit::markers
