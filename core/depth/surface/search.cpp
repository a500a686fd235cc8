#include "core/depth/surface/search.h"

#include <algorithm>
#include <utility>

#include "core/base/parallel.h"
#include "core/depth/surface/contest.h"
#include "core/depth/surface/robot_sample.h"
#include "core/depth/surface/sampling.h"
#include "core/depth/surface/voting.h"
#include "core/depth/surface/wrist_guesses.h"

namespace rigfit::surface {
namespace {

constexpr std::size_t kSearchViews = 6;  // of each camera
constexpr int kLandmarks = 300;

constexpr double kFixedReach = 0.06;
constexpr double kWristReach = 0.04;
constexpr double kLostWristReach = 0.16;
constexpr double kRoomRange = 2.0;  // metres from the base that a camera with no usable start is looked for
constexpr double kSelfCalibrating = radians(10);  // a wrist that turns this much finds its mount from its own views

constexpr Standard kUnmistakable{25, 0.35, 0.1};
constexpr PoseGap kRivalGap{0.03, radians(3)};

bool is_about_as_good(const Candidate& other, const Candidate& best) {
  return other.score() >= best.score() - 0.1 * std::abs(best.score());
}

// The rotations at which votes are taken for a fixed camera's position, and how many winners each gives.
struct Poll {
  std::vector<Matrix3> rotations;
  Vector3 centre;
  double range = 0;
  int peaks = 0;
};

// The search for one fixed camera.
struct Hunt {
  std::vector<Comparison> comparisons;  // with the robot, and then with other views
  std::size_t with_robot = 0;
  std::optional<PositionVote> robot_vote;
  std::optional<PositionVote> scene_vote;
  std::vector<Pose> guesses;      // that have yet to compete
  std::vector<Candidate> ranked;  // best first

  void take(const Poll& poll, const std::optional<PositionVote>& vote) {
    if (!vote) return;
    const std::size_t first = guesses.size();
    guesses.resize(first + poll.rotations.size() * poll.peaks);
    parallel_for(poll.rotations.size(), [&](std::size_t i) {
      std::ranges::copy(vote->peaks(poll.rotations[i], poll.centre, poll.range, poll.peaks),
                        &guesses[first + i * poll.peaks]);
    });
  }
};

class Search {
 public:
  Search(Workspace& workspace, std::vector<Scope> scopes, std::vector<Sighting> sightings)
      : workspace_(workspace),
        problem_(workspace.problem()),
        scopes_(std::move(scopes)),
        sightings_(std::move(sightings)),
        hunts_(problem_.cameras.size()),
        comparer_(workspace, starting_state(problem_)) {
    for (int camera = 0; camera < int(sightings_.size()); ++camera) record(camera, sightings_[camera]);
  }

  std::vector<Sighting> run() {
    const std::vector<int> fixed = unverified(Mount::base);
    parallel_for(fixed.size(), [&](std::size_t i) { find_on_robot(fixed[i]); });
    std::vector<int> lone_wrists;
    for (const int camera : unverified(Mount::ee)) {
      find_wrist(camera);
      if (!sightings_[camera].verified || !has_partners(camera)) lone_wrists.push_back(camera);
    }
    for (const int camera : unverified(Mount::base)) find_anywhere(camera);
    for (const int camera : unverified(Mount::base)) find_beside_stored(camera);
    for (const int camera : lone_wrists) {
      if (has_partners(camera)) find_wrist(camera);
    }
    return sightings_;
  }

  Sighting retry(int camera, Retry how) {
    record(camera, {});
    if (how == Retry::every_mount) {
      find_wrist(camera, {}, false);
    } else if (const auto gripper = compare_with_robot(camera, sample_robot(problem_, views_of(camera), 0));
               !gripper.empty()) {
      find_wrist(camera, gripper);
      sightings_[camera].on_robot = sightings_[camera].mount_from_camera.has_value();
    }
    return sightings_[camera];
  }

 private:
  std::vector<int> unverified(Mount mount) const {
    std::vector<int> cameras;
    for (int camera = 0; camera < int(sightings_.size()); ++camera) {
      const bool alive = !problem_.views_of[camera].empty() && scopes_[camera] != Scope::nowhere;
      if (alive && problem_.cameras[camera].mount == mount && !sightings_[camera].verified) cameras.push_back(camera);
    }
    return cameras;
  }

  std::span<const int> views_of(int camera) const {
    return std::span(problem_.views_of[camera]).first(std::min(problem_.views_of[camera].size(), kSearchViews));
  }

  bool has_partners(int camera) const { return !comparer_.partners(views_of(camera)[0]).empty(); }

  bool meets(const Standard& standard, int camera, const std::vector<Candidate>& ranked) const {
    return !ranked.empty() && standard.is_met(ranked[0].agreement, views_of(camera).size());
  }

  void record(int camera, const Sighting& sighting) {
    sightings_[camera] = sighting;
    comparer_.place(camera, sighting.verified ? sighting.mount_from_camera : std::nullopt);
  }

  std::vector<Comparison> compare_with_robot(int camera, const std::vector<std::vector<Surfel>>& robots) {
    std::vector<Comparison> comparisons;
    for (std::size_t i = 0; i < robots.size(); ++i) {
      if (!robots[i].empty()) comparisons.push_back(comparer_.compare_with_robot(robots[i], views_of(camera)[i]));
    }
    return comparisons;
  }

  void find_on_robot(int camera) {
    const std::span<const int> views = views_of(camera);
    const std::vector<std::vector<Surfel>> robots = sample_robot(problem_, views, 0);
    Hunt& hunt = hunts_[camera];
    hunt.comparisons = compare_with_robot(camera, robots);
    hunt.with_robot = hunt.comparisons.size();
    if (hunt.comparisons.empty()) return;
    std::vector<const DepthMap*> maps;
    for (const int view : views) maps.push_back(&problem_.views[view].map);
    hunt.robot_vote.emplace(views.size());
    parallel_for(views.size(), [&](std::size_t i) {
      hunt.robot_vote->set_frame(i, sample_landmarks(*maps[i], maps, kLandmarks, problem_.settings.max_depth),
                                 robots[i]);
    });
    const std::optional<Pose>& start = problem_.cameras[camera].start;
    if (!start) return;
    hunt.take(poll_near(camera, *start, true), hunt.robot_vote);
    if (!convinces(camera)) {
      hunt.take(poll_near(camera, *start, false), hunt.robot_vote);
      const std::vector<Pose> nearby = hunt.guesses;
      if (!convinces(camera)) {
        hunt.guesses = nearby;  // the scene may yet speak for one of them
        return;
      }
    }
    accept(camera, hunt.ranked, false);
  }

  void find_wrist(int camera, std::vector<Comparison> comparisons = {}, bool try_start = true) {
    const std::span<const int> views = views_of(camera);
    const Pose first = comparer_.searched(views[0]).base_from_side;
    double turn = 0;
    for (std::size_t i = 0; i < views.size(); ++i) {
      const Side own = comparer_.searched(views[i]);
      for (const int partner : comparer_.partners(views[i])) {
        comparisons.push_back(comparer_.compare(own, comparer_.placed(partner)));
      }
      if (views.size() > 1)
        comparisons.push_back(comparer_.compare(own, comparer_.searched(views[(i + 1) % views.size()])));
      turn = std::max(turn, gap_between(first, own.base_from_side).angle);
    }
    const Contest contest(workspace_, comparer_.known(), comparisons);
    const bool anywhere = scopes_[camera] == Scope::anywhere;
    std::vector<Candidate> ranked;
    if (try_start) ranked = try_near_start(camera, contest);
    if (anywhere && !meets(kPlausible, camera, ranked)) ranked = try_every_mount(camera, contest);
    accept(camera, ranked, anywhere);
    if (has_partners(camera) || turn >= kSelfCalibrating) return;
    sightings_[camera].verified = false;
    comparer_.place(camera, std::nullopt);
  }

  std::vector<Candidate> try_near_start(int camera, const Contest& contest) const {
    const std::optional<Pose>& start = problem_.cameras[camera].start;
    if (!start) return {};
    std::vector<Pose> guesses = sideways_guesses(*start, problem_.priors(camera).start.distance);
    const std::optional<Pose> mount = modelled_mount(problem_, camera);
    if (mount && scopes_[camera] == Scope::anywhere) guesses.push_back(*mount);
    return contest.run(guesses, kWristReach);
  }

  std::vector<Candidate> try_every_mount(int camera, const Contest& contest) const {
    std::vector<Candidate> rough = contest.run(mounts_from_views(problem_, views_of(camera)), kLostWristReach);
    if (const auto mount = modelled_mount(problem_, camera)) rough.insert(rough.begin(), {*mount});
    std::vector<Pose> guesses;
    for (const Candidate& candidate : rough) {
      std::ranges::copy(sideways_guesses(candidate.mount_from_camera, problem_.priors(camera).start.distance),
                        std::back_inserter(guesses));
    }
    return contest.run(guesses, kWristReach);
  }

  void compare_with_scene(int camera) {
    const std::span<const int> views = views_of(camera);
    Hunt& hunt = hunts_[camera];
    const auto landmarks = [&](int view) {
      return sample_landmarks(problem_.views[view].map, {}, kLandmarks, problem_.settings.max_depth);
    };
    hunt.scene_vote.emplace(views.size());
    parallel_for(views.size(), [&](std::size_t i) {
      std::vector<Surfel> known;
      for (const int partner : comparer_.partners(views[i])) {
        std::ranges::copy(moved(landmarks(partner), comparer_.placed(partner).base_from_side),
                          std::back_inserter(known));
      }
      hunt.scene_vote->set_frame(i, landmarks(views[i]), known);
    });
    for (const int view : views) {
      for (const int partner : comparer_.partners(view)) {
        const Side own = comparer_.searched(view);
        const Side other = comparer_.placed(partner);
        hunt.comparisons.insert(hunt.comparisons.end(), {comparer_.compare(own, other), comparer_.compare(other, own)});
      }
    }
  }

  // The scene tells the robot from a look-alike, and places a camera that does not see the robot at all. But a table
  // and a wall fit in several ways, so a pose that the robot bears out comes first, wherever it is.
  void find_anywhere(int camera) {
    Hunt& hunt = hunts_[camera];
    if (has_partners(camera)) compare_with_scene(camera);
    if (hunt.comparisons.empty()) return;
    const std::optional<Pose>& start = problem_.cameras[camera].start;
    if (start) hunt.take(poll_near(camera, *start, false), hunt.scene_vote);
    const bool fits_nearby = start && convinces(camera);
    const std::vector<Candidate> near = hunt.ranked;
    if (scopes_[camera] != Scope::anywhere || (fits_nearby && is_on_robot(camera))) return accept(camera, near, false);

    const std::vector<Poll> polls = polls_elsewhere(camera);
    for (const Poll& poll : polls) {
      if (fits_robot_in(poll, camera)) return accept(camera, hunt.ranked, true);
    }
    if (fits_nearby) return accept(camera, near, false);
    for (const Poll& poll : polls) hunt.take(poll, hunt.scene_vote);
    const bool moved = convinces(camera) || !start;
    accept(camera, moved ? hunt.ranked : near, moved);
  }

  Contest contest_on_robot(int camera) const {
    return {workspace_, comparer_.known(), std::span(hunts_[camera].comparisons).first(hunts_[camera].with_robot)};
  }

  bool is_on_robot(int camera) const {
    constexpr Standard kOnRobot{8, 0.2, 0.15};  // an arm's mirror image comes close to kPlausible
    return meets(kOnRobot, camera, contest_on_robot(camera).score({hunts_[camera].ranked[0].mount_from_camera}));
  }

  // The robot alone picks the finalists, which planes would crowd out. Where it is clear, it decides too, because a
  // wrist camera that was found by itself may be centimetres off.
  bool fits_robot_in(const Poll& poll, int camera) {
    Hunt& hunt = hunts_[camera];
    if (!hunt.robot_vote) return false;
    hunt.take(poll, hunt.robot_vote);
    const std::vector<Candidate> finalists = contest_on_robot(camera).run(std::exchange(hunt.guesses, {}), kFixedReach);
    if (meets(kUnmistakable, camera, finalists)) {
      hunt.ranked = finalists;
      return true;
    }
    for (const Candidate& finalist : finalists) hunt.guesses.push_back(finalist.mount_from_camera);
    return convinces(camera) && is_on_robot(camera);
  }

  // Where nothing ties the rig to the base, the cameras can still be fitted to one another.
  void find_beside_stored(int camera) {
    if (anchored_) {
      hunts_[camera] = {};
      find_anywhere(camera);
    } else if (!has_partners(camera) && problem_.cameras[camera].start) {
      anchored_ = true;
      sightings_[camera].mount_from_camera = problem_.cameras[camera].start;
      comparer_.place(camera, problem_.cameras[camera].start);
    }
  }

  Poll poll_near(int camera, const Pose& start, bool at_its_rotation) const {
    const PoseGap error = problem_.priors(camera).start;
    const double range = std::min(1.5 * error.distance + error.angle, kRoomRange);
    if (at_its_rotation) return {{start.linear()}, start.translation(), range, 16};
    return {rotations_around(start.linear(), 0.75 * error.angle), start.translation(), range, 5};
  }

  // Around a few other fixed cameras' stored poses, in case of an exchange, and then all round the room.
  std::vector<Poll> polls_elsewhere(int camera) const {
    constexpr std::size_t kMaxOthers = 3;
    std::vector<Poll> polls;
    for (int other = 0; other < int(sightings_.size()) && polls.size() < kMaxOthers; ++other) {
      const std::optional<Pose>& start = problem_.cameras[other].start;
      const bool is_taken = sightings_[other].verified && !sightings_[other].far;
      if (other != camera && !problem_.on_wrist(other) && start && !is_taken)
        polls.push_back(poll_near(camera, *start, false));
    }
    polls.push_back({level_rotations(problem_.views[views_of(camera)[0]].points), Vector3::Zero(), kRoomRange, 6});
    return polls;
  }

  // Lets a fixed camera's new guesses compete with its start and the best so far.
  bool convinces(int camera) {
    Hunt& hunt = hunts_[camera];
    std::vector<Pose> guesses = std::exchange(hunt.guesses, {});
    if (const std::optional<Pose>& start = problem_.cameras[camera].start) guesses.push_back(*start);
    for (const Candidate& earlier : hunt.ranked) guesses.push_back(earlier.mount_from_camera);
    hunt.ranked = Contest(workspace_, comparer_.known(), hunt.comparisons).run(guesses, kFixedReach);
    return meets(kConvincing, camera, hunt.ranked);
  }

  void accept(int camera, const std::vector<Candidate>& ranked, bool from_afar) {
    if (!meets(kPlausible, camera, ranked)) return;
    const Pose& best = ranked[0].mount_from_camera;
    const auto rival = std::ranges::find_if(ranked, [&](const Candidate& other) {
      const PoseGap gap = gap_between(best, other.mount_from_camera);
      return is_about_as_good(other, ranked[0]) && (gap.distance > kRivalGap.distance || gap.angle > kRivalGap.angle);
    });
    record(camera, {.mount_from_camera = best,
                    .verified = true,
                    .on_robot = !problem_.on_wrist(camera),
                    .rival = rival == ranked.end() ? std::nullopt : std::optional(rival->mount_from_camera),
                    .far = from_afar && !problem_.is_near(camera, problem_.cameras[camera].start, best)});
  }

  Workspace& workspace_;
  const Problem& problem_;
  std::vector<Scope> scopes_;
  std::vector<Sighting> sightings_;
  std::vector<Hunt> hunts_;
  Comparer comparer_;
  bool anchored_ = false;  // a camera's stored pose has been taken on trust
};

}  // namespace

std::vector<Sighting> find_cameras(Workspace& workspace, const std::vector<Scope>& scopes) {
  return Search(workspace, scopes, std::vector<Sighting>(scopes.size())).run();
}

Sighting find_wrist_again(Workspace& workspace, const std::vector<Scope>& scopes,
                          const std::vector<Sighting>& sightings, int camera, Retry how) {
  return Search(workspace, scopes, sightings).retry(camera, how);
}

}  // namespace rigfit::surface
