#include "core/depth/surface/search.h"

#include <algorithm>
#include <cstdio>

#include "core/base/parallel.h"
#include "core/depth/surface/contest.h"
#include "core/depth/surface/sampling.h"
#include "core/depth/surface/voting.h"

namespace rigfit::surface {
namespace {

constexpr std::size_t kSearchViews = 6;  // of each camera
constexpr std::size_t kRobotPoints = 700;
constexpr int kScenePoints = 256;
constexpr int kLandmarks = 300;
constexpr std::size_t kMaxPartners = 3;  // cameras that one is compared with

constexpr double kFixedReach = 0.08;
constexpr double kWristReach = 0.04;
constexpr double kRoomRange = 2.0;  // metres from the base that a camera with no usable start is looked for

// What a pose must show to be taken at all, and to end the search early.
struct Standard {
  double agreeing_per_view;
  double agreeing_share;  // of the points that the camera should see
  double conflict_share;

  bool is_met(const Agreement& found, std::size_t views) const {
    return found.agreeing >= agreeing_per_view * double(views) && found.agreeing >= agreeing_share * found.seen &&
           found.conflict_share() <= conflict_share;
  }
};
constexpr Standard kPlausible{5, 0.2, 0.3};
constexpr Standard kConvincing{15, 0.35, 0.12};
constexpr double kRivalScore = 0.9;
constexpr PoseGap kRivalGap{0.03, radians(3)};

std::vector<Surfel> moved(std::vector<Surfel> surfels, const Pose& pose) {
  const Eigen::Isometry3f transform = pose.cast<float>();
  for (Surfel& surfel : surfels) surfel = {transform * surfel.point, transform.linear() * surfel.normal};
  return surfels;
}

// A thin sample of the whole robot, in the base frame.
std::vector<Surfel> robot_points(const Problem& problem, const View& view) {
  const RobotPosture posture = problem.posture(view, 0);
  std::size_t total = 0;
  for (std::size_t link = 0; link < posture.base_from_link.size(); ++link)
    total += problem.motion.robot->surfaces[link].surfels.size();
  std::vector<Surfel> points;
  for (std::size_t link = 0; link < posture.base_from_link.size(); ++link) {
    if (!posture.base_from_link[link]) continue;
    const std::vector<Surfel>& all = problem.motion.robot->surfaces[link].surfels;
    std::vector<Surfel> some;
    for (std::size_t i = 0; i < all.size(); i += total / kRobotPoints + 1) some.push_back(all[i]);
    std::ranges::copy(moved(some, *posture.base_from_link[link]), std::back_inserter(points));
  }
  std::ranges::stable_sort(points, {}, [](const Surfel& surfel) { return direction_bin(surfel.normal); });
  return points;
}

// A wrist camera's tilt and height follow from the table, but along the table only nearby features can pull it.
std::vector<Pose> sideways_guesses(const Pose& start, double range) {
  std::vector<Pose> guesses{start};
  for (const auto& [radius, count] : {std::pair(0.45, 6), std::pair(0.9, 12)}) {
    for (int i = 0; i < count; ++i) {
      const double angle = radians(360) * i / count;
      guesses.push_back(start * pose_from_xyz_rpy(radius * range * Vector3(std::cos(angle), std::sin(angle), 0)));
    }
  }
  return guesses;
}

class Search {
 public:
  explicit Search(Workspace& workspace)
      : workspace_(workspace),
        problem_(workspace.problem()),
        sightings_(problem_.cameras.size()),
        clouds_(problem_.views.size()) {}

  std::vector<Sighting> run() {
    for_unfound(Mount::base, [&](int camera) { find_on_robot(camera); });
    for_unfound(Mount::ee, [&](int camera) { find_wrist(camera); });
    for_unfound(Mount::base, [&](int camera) { find_in_scene(camera); });
    return sightings_;
  }

 private:
  void for_unfound(Mount mount, const std::function<void(int)>& find) {
    for (int camera = 0; camera < int(sightings_.size()); ++camera) {
      const bool wanted = problem_.cameras[camera].mount == mount && !problem_.views_of[camera].empty();
      if (wanted && !sightings_[camera].mount_from_camera) find(camera);
    }
  }

  std::span<const int> views_of(int camera) const {
    return std::span(problem_.views_of[camera]).first(std::min(problem_.views_of[camera].size(), kSearchViews));
  }

  // The view's pose if its camera has been found, and otherwise its mount's.
  Pose placed(int view) const {
    const View& own = problem_.views[view];
    return problem_.base_from_mount(own, problem_.posture(own, 0)) *
           sightings_[own.camera].mount_from_camera.value_or(Pose::Identity());
  }

  std::vector<Surfel> landmarks(int view) const {
    return sample_landmarks(problem_.views[view].map, kLandmarks, problem_.settings.max_depth);
  }

  Comparison compare(int source, int target) {
    if (!clouds_[source])
      clouds_[source] = workspace_.add_cloud(balanced_sample(problem_.views[source].points, kScenePoints));
    return {*clouds_[source], source, target, placed(source), placed(target)};
  }

  // The views of found cameras at about the same time. Those that were found on the robot come first.
  std::vector<int> partners(int view) const {
    std::vector<int> found;
    for (const bool on_robot : {true, false}) {
      for (int camera = 0; camera < int(sightings_.size()) && found.size() < kMaxPartners; ++camera) {
        if (sightings_[camera].mount_from_camera && sightings_[camera].sees_robot == on_robot) {
          found.push_back(problem_.nearest_view(camera, problem_.views[view]));
        }
      }
    }
    return found;
  }

  void find_on_robot(int camera) {
    const std::span<const int> views = views_of(camera);
    std::vector<std::vector<Surfel>> robots(views.size());
    PositionVote vote(views.size());
    parallel_for(views.size(), [&](std::size_t i) {
      robots[i] = robot_points(problem_, problem_.views[views[i]]);
      if (!robots[i].empty()) vote.set_frame(i, landmarks(views[i]), robots[i]);
    });
    std::vector<Comparison> comparisons;
    for (std::size_t i = 0; i < views.size(); ++i) {
      if (!robots[i].empty()) comparisons.push_back({workspace_.add_cloud(robots[i]), std::nullopt, views[i]});
    }
    if (!comparisons.empty()) sightings_[camera].sees_robot = search_widely(camera, comparisons, vote);
  }

  void find_wrist(int camera) {
    if (!problem_.cameras[camera].start) return;
    const std::span<const int> views = views_of(camera);
    std::vector<Comparison> comparisons;
    for (std::size_t i = 0; i < views.size(); ++i) {
      for (const int partner : partners(views[i])) comparisons.push_back(compare(views[i], partner));
      if (views.size() > 1) comparisons.push_back(compare(views[i], views[(i + 1) % views.size()]));
    }
    const auto guesses = sideways_guesses(*problem_.cameras[camera].start, problem_.priors(camera).start.distance);
    accept(camera, run_contest(workspace_, camera, comparisons, guesses, kWristReach));
  }

  void find_in_scene(int camera) {
    const std::span<const int> views = views_of(camera);
    if (partners(views[0]).empty()) {  // nothing ties the rig to the base; the others can still be fitted to this one
      sightings_[camera].mount_from_camera = problem_.cameras[camera].start;
      return;
    }
    std::vector<Comparison> comparisons;
    PositionVote vote(views.size());
    for (std::size_t i = 0; i < views.size(); ++i) {
      std::vector<Surfel> known;
      for (const int partner : partners(views[i])) {
        comparisons.insert(comparisons.end(), {compare(views[i], partner), compare(partner, views[i])});
        std::ranges::copy(moved(landmarks(partner), placed(partner)), std::back_inserter(known));
      }
      vote.set_frame(i, landmarks(views[i]), known);
    }
    search_widely(camera, comparisons, vote);
  }

  // Widens the search until a pose convinces: the stored rotation, rotations near it, and then the whole room.
  bool search_widely(int camera, const std::vector<Comparison>& comparisons, const PositionVote& vote) {
    std::vector<Candidate> ranked;
    const auto convinces = [&](const std::vector<Matrix3>& rotations, const Vector3& centre, double range, int peaks) {
      std::vector<Pose> guesses(rotations.size() * peaks);
      parallel_for(rotations.size(), [&](std::size_t i) {
        std::ranges::copy(vote.peaks(rotations[i], centre, range, peaks), &guesses[i * peaks]);
      });
      for (const Candidate& earlier : ranked) guesses.push_back(earlier.mount_from_camera);
      ranked = run_contest(workspace_, camera, comparisons, guesses, kFixedReach);
      if (getenv("DBG"))
        for (auto& c : ranked)
          printf("  cam %d rots %zu: seen %.0f agree %.0f conf %.0f  t %.3f %.3f %.3f\n", camera, rotations.size(),
                 c.agreement.seen, c.agreement.agreeing, c.agreement.conflicts, c.mount_from_camera(0, 3),
                 c.mount_from_camera(1, 3), c.mount_from_camera(2, 3));
      return kConvincing.is_met(ranked[0].agreement, views_of(camera).size());
    };
    if (const std::optional<Pose>& start = problem_.cameras[camera].start) {
      ranked.push_back({*start});
      const PoseGap error = problem_.priors(camera).start;
      const double range = std::min(1.5 * error.distance + error.angle, kRoomRange);
      if (convinces({start->linear()}, start->translation(), range, 6) ||
          convinces(rotations_around(start->linear(), 0.75 * error.angle), start->translation(), range, 3)) {
        return accept(camera, ranked);
      }
    }
    convinces(level_rotations(problem_.views[views_of(camera)[0]].points), Vector3::Zero(), kRoomRange, 2);
    return accept(camera, ranked);
  }

  bool accept(int camera, const std::vector<Candidate>& ranked) {
    if (getenv("DBG"))
      for (auto& c : ranked)
        printf("  cam %d final: seen %.0f agree %.0f conf %.0f  t %.3f %.3f %.3f\n", camera, c.agreement.seen,
               c.agreement.agreeing, c.agreement.conflicts, c.mount_from_camera(0, 3), c.mount_from_camera(1, 3),
               c.mount_from_camera(2, 3));
    const Candidate& best = ranked[0];
    if (!kPlausible.is_met(best.agreement, views_of(camera).size())) return false;
    sightings_[camera].mount_from_camera = best.mount_from_camera;
    for (const Candidate& other : ranked) {
      const PoseGap gap = gap_between(best.mount_from_camera, other.mount_from_camera);
      if (other.score() < kRivalScore * best.score()) break;
      if (gap.distance < kRivalGap.distance && gap.angle < kRivalGap.angle) continue;
      sightings_[camera].rival = other.mount_from_camera;
      break;
    }
    return true;
  }

  Workspace& workspace_;
  const Problem& problem_;
  std::vector<Sighting> sightings_;
  std::vector<std::optional<CloudData>> clouds_;  // for each view
};

}  // namespace

std::vector<Sighting> find_cameras(Workspace& workspace) { return Search(workspace).run(); }

}  // namespace rigfit::surface
