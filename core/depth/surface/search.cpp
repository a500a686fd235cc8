#include "core/depth/surface/search.h"

#include <algorithm>
#include <utility>

#include "core/base/parallel.h"
#include "core/depth/surface/contest.h"
#include "core/depth/surface/robot_sample.h"
#include "core/depth/surface/sampling.h"
#include "core/depth/surface/voting.h"

namespace rigfit::surface {
namespace {

constexpr std::size_t kSearchViews = 6;  // of each camera
constexpr int kScenePoints = 256;
constexpr int kLandmarks = 300;
constexpr std::size_t kMaxPartners = 3;  // cameras that one is compared with

constexpr double kFixedReach = 0.06;
constexpr double kWristReach = 0.04;
constexpr double kRoomRange = 2.0;  // metres from the base that a camera with no usable start is looked for
constexpr double kSelfCalibrating = radians(10);  // a wrist that turns this much finds its mount from its own views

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
constexpr Standard kPlausible{8, 0.2, 0.25};
constexpr Standard kConvincing{15, 0.3, 0.1};
constexpr double kRivalScore = 0.9;
constexpr PoseGap kRivalGap{0.03, radians(3)};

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

// The search for one camera.
struct Hunt {
  std::vector<Comparison> comparisons;
  std::vector<PositionVote> votes;
  std::vector<Candidate> ranked;  // best first
};

enum class Breadth { stored_rotation, near_rotations, whole_room };

class Search {
 public:
  Search(Workspace& workspace, std::vector<Sighting> sightings)
      : workspace_(workspace),
        problem_(workspace.problem()),
        sightings_(std::move(sightings)),
        hunts_(problem_.cameras.size()),
        clouds_(problem_.views.size()) {}

  std::vector<Sighting> run(const std::vector<bool>& left_out) {
    left_out_ = left_out;
    const std::vector<int> fixed = unverified(Mount::base);
    parallel_for(fixed.size(), [&](std::size_t i) { find_on_robot(fixed[i]); });
    std::vector<int> lone_wrists;
    for (const int camera : unverified(Mount::ee)) {
      find_wrist(camera);
      if (!sightings_[camera].verified || partners(views_of(camera)[0]).empty()) lone_wrists.push_back(camera);
    }
    for (const int camera : unverified(Mount::base)) find_anywhere(camera);
    for (const int camera : unverified(Mount::base)) find_beside_stored(camera);
    for (const int camera : lone_wrists) {
      if (!partners(views_of(camera)[0]).empty()) find_wrist(camera);
    }
    return sightings_;
  }

  Sighting run_on_gripper(int camera) {
    sightings_[camera] = {};
    compare_with_robot(camera);
    if (!hunts_[camera].comparisons.empty()) find_wrist(camera);
    sightings_[camera].on_robot = sightings_[camera].mount_from_camera.has_value();
    return sightings_[camera];
  }

 private:
  std::vector<int> unverified(Mount mount) const {
    std::vector<int> cameras;
    for (int camera = 0; camera < int(sightings_.size()); ++camera) {
      const bool alive = !problem_.views_of[camera].empty() && !left_out_[camera];
      if (alive && problem_.cameras[camera].mount == mount && !sightings_[camera].verified) cameras.push_back(camera);
    }
    return cameras;
  }

  std::span<const int> views_of(int camera) const {
    return std::span(problem_.views_of[camera]).first(std::min(problem_.views_of[camera].size(), kSearchViews));
  }

  Pose base_from_mount(int view) const {
    return problem_.base_from_mount(problem_.views[view], problem_.posture(problem_.views[view], 0));
  }

  // The pose that Comparison wants for a view while `searched` is being searched for.
  Pose placed(int view, int searched) const {
    const int camera = problem_.views[view].camera;
    return camera == searched ? base_from_mount(view) : base_from_mount(view) * *sightings_[camera].mount_from_camera;
  }

  Comparison compare(int source, int target, int searched) {
    if (!clouds_[source])
      clouds_[source] = workspace_.add_cloud(balanced_sample(problem_.views[source].points, kScenePoints));
    return {*clouds_[source], source, target, placed(source, searched), placed(target, searched)};
  }

  // Other cameras' views at about the same time, where their poses can be relied on.
  std::vector<int> partners(int view) const {
    std::vector<int> found;
    for (int camera = 0; camera < int(sightings_.size()) && found.size() < kMaxPartners; ++camera) {
      if (camera != problem_.views[view].camera && (sightings_[camera].verified || camera == anchor_)) {
        found.push_back(problem_.nearest_view(camera, problem_.views[view]));
      }
    }
    return found;
  }

  // Returns the robot's points for each of the camera's views.
  std::vector<std::vector<Surfel>> compare_with_robot(int camera) {
    const std::span<const int> views = views_of(camera);
    std::vector<std::vector<Surfel>> robots = sample_robot(problem_, views, problem_.on_wrist(camera));
    for (std::size_t i = 0; i < views.size(); ++i) {
      if (robots[i].empty()) continue;
      hunts_[camera].comparisons.push_back({.cloud = workspace_.add_cloud(robots[i]),
                                            .target = views[i],
                                            .base_from_target = base_from_mount(views[i])});
    }
    return robots;
  }

  void find_on_robot(int camera) {
    const std::span<const int> views = views_of(camera);
    const std::vector<std::vector<Surfel>> robots = compare_with_robot(camera);
    Hunt& hunt = hunts_[camera];
    if (hunt.comparisons.empty()) return;
    std::vector<const DepthMap*> maps;
    for (const int view : views) maps.push_back(&problem_.views[view].map);
    PositionVote& vote = hunt.votes.emplace_back(views.size());
    parallel_for(views.size(), [&](std::size_t i) {
      vote.set_frame(i, sample_landmarks(*maps[i], maps, kLandmarks, problem_.settings.max_depth), robots[i]);
    });
    if (convinces(camera, Breadth::stored_rotation) || convinces(camera, Breadth::near_rotations))
      accept(camera, hunt.ranked);
  }

  void find_wrist(int camera) {
    const std::optional<Pose>& start = problem_.cameras[camera].start;
    if (!start) return;
    const std::span<const int> views = views_of(camera);
    Hunt hunt = std::exchange(hunts_[camera], {});
    double turn = 0;
    for (std::size_t i = 0; i < views.size(); ++i) {
      for (const int partner : partners(views[i])) hunt.comparisons.push_back(compare(views[i], partner, camera));
      if (views.size() > 1) hunt.comparisons.push_back(compare(views[i], views[(i + 1) % views.size()], camera));
      turn = std::max(turn, gap_between(base_from_mount(views[0]), base_from_mount(views[i])).angle);
    }
    const std::vector<Pose> guesses = sideways_guesses(*start, problem_.priors(camera).start.distance);
    accept(camera, run_contest(workspace_, camera, hunt.comparisons, guesses, kWristReach));
    if (partners(views[0]).empty() && turn < kSelfCalibrating) sightings_[camera].verified = false;
  }

  // The scene tells the robot from a look-alike, and places a camera that does not see the robot at all.
  void find_anywhere(int camera) {
    const std::span<const int> views = views_of(camera);
    Hunt& hunt = hunts_[camera];
    if (!partners(views[0]).empty()) {
      const auto landmarks = [&](int view) {
        return sample_landmarks(problem_.views[view].map, {}, kLandmarks, problem_.settings.max_depth);
      };
      PositionVote& vote = hunt.votes.emplace_back(views.size());
      parallel_for(views.size(), [&](std::size_t i) {
        std::vector<Surfel> known;
        for (const int partner : partners(views[i])) {
          std::ranges::copy(moved(landmarks(partner), placed(partner, camera)), std::back_inserter(known));
        }
        vote.set_frame(i, landmarks(views[i]), known);
      });
      for (const int view : views) {
        for (const int partner : partners(view)) {
          hunt.comparisons.insert(hunt.comparisons.end(),
                                  {compare(view, partner, camera), compare(partner, view, camera)});
        }
      }
    }
    if (hunt.comparisons.empty()) return;
    if (!convinces(camera, Breadth::near_rotations)) {
      // Far from the start, a bare corner of the room fits in several ways; only a convincing pose is worth the move.
      const std::vector<Candidate> near = hunt.ranked;
      if (!convinces(camera, Breadth::whole_room) && problem_.cameras[camera].start) hunt.ranked = near;
    }
    accept(camera, hunt.ranked);
  }

  // Where nothing ties the rig to the base, the cameras can still be fitted to one another.
  void find_beside_stored(int camera) {
    if (anchor_) {
      hunts_[camera] = {};
      find_anywhere(camera);
    } else if (partners(views_of(camera)[0]).empty() && problem_.cameras[camera].start) {
      anchor_ = camera;
      sightings_[camera].mount_from_camera = problem_.cameras[camera].start;
    }
  }

  // Adds the poses that the votes favour to a fixed camera's candidates, and lets them compete.
  bool convinces(int camera, Breadth breadth) {
    const std::optional<Pose>& start = problem_.cameras[camera].start;
    if (!start && breadth != Breadth::whole_room) return false;
    const PoseGap error = problem_.priors(camera).start;
    const bool anywhere = breadth == Breadth::whole_room;
    const std::vector<Matrix3> rotations = anywhere ? level_rotations(problem_.views[views_of(camera)[0]].points)
                                           : breadth == Breadth::near_rotations
                                               ? rotations_around(start->linear(), 0.75 * error.angle)
                                               : std::vector<Matrix3>{start->linear()};
    const Vector3 centre = anywhere ? Vector3::Zero() : Vector3(start->translation());
    const double range = anywhere ? kRoomRange : std::min(1.5 * error.distance + error.angle, kRoomRange);
    const int peaks = anywhere ? 2 : rotations.size() == 1 ? 16 : 5;

    Hunt& hunt = hunts_[camera];
    std::vector<Pose> guesses(hunt.votes.size() * rotations.size() * peaks);
    parallel_for(hunt.votes.size() * rotations.size(), [&](std::size_t i) {
      const PositionVote& vote = hunt.votes[i / rotations.size()];
      std::ranges::copy(vote.peaks(rotations[i % rotations.size()], centre, range, peaks), &guesses[i * peaks]);
    });
    if (start) guesses.push_back(*start);
    for (const Candidate& earlier : hunt.ranked) guesses.push_back(earlier.mount_from_camera);
    hunt.ranked = run_contest(workspace_, camera, hunt.comparisons, guesses, kFixedReach);
    return kConvincing.is_met(hunt.ranked[0].agreement, views_of(camera).size());
  }

  void accept(int camera, const std::vector<Candidate>& ranked) {
    const Candidate& best = ranked[0];
    if (!kPlausible.is_met(best.agreement, views_of(camera).size())) return;
    sightings_[camera] = {
        .mount_from_camera = best.mount_from_camera, .verified = true, .on_robot = !problem_.on_wrist(camera)};
    const auto rival = std::ranges::find_if(ranked, [&](const Candidate& other) {
      const PoseGap gap = gap_between(best.mount_from_camera, other.mount_from_camera);
      return other.score() >= best.score() - (1 - kRivalScore) * std::abs(best.score()) &&
             (gap.distance > kRivalGap.distance || gap.angle > kRivalGap.angle);
    });
    if (rival != ranked.end()) sightings_[camera].rival = rival->mount_from_camera;
  }

  Workspace& workspace_;
  const Problem& problem_;
  std::vector<Sighting> sightings_;
  std::vector<bool> left_out_;
  std::vector<Hunt> hunts_;
  std::vector<std::optional<CloudData>> clouds_;  // for each view
  std::optional<int> anchor_;                     // the camera whose stored pose is taken on trust
};

}  // namespace

std::vector<Sighting> find_cameras(Workspace& workspace, const std::vector<bool>& left_out) {
  return Search(workspace, std::vector<Sighting>(left_out.size())).run(left_out);
}

Sighting find_on_gripper(Workspace& workspace, const std::vector<Sighting>& sightings, int camera) {
  return Search(workspace, sightings).run_on_gripper(camera);
}

}  // namespace rigfit::surface
