#include "core/search/depth/fixed_search.h"

#include <algorithm>
#include <utility>

#include "core/base/parallel.h"
#include "core/prepare/sampling.h"
#include "core/search/depth/robot_sample.h"

namespace rigfit::surface {
namespace {

constexpr int kLandmarks = 300;
constexpr double kReach = 0.06;
constexpr double kRoomRange = 2.0;  // metres from the base that a camera with no usable start is looked for

// What the robot alone must show to bear a pose out, and to decide for it. An arm's mirror image is nearly plausible.
constexpr Standard kOnRobot{8, 0.2, 0.15};
constexpr Standard kUnmistakable{25, 0.35, 0.1};

}  // namespace

void FixedSearch::find_on_robot() {
  const std::span<const int> views = board_.views_of(camera_);
  const std::vector<std::vector<Surfel>> robots = sample_robot(problem_, views, 0);
  comparisons_ = board_.compare_with_robot(camera_, robots);
  with_robot_ = comparisons_.size();
  if (comparisons_.empty()) return;
  std::vector<const DepthMap*> maps;
  for (const int view : views) maps.push_back(&problem_.views[view].map);
  robot_vote_.emplace(views.size());
  parallel_for(views.size(), [&](std::size_t i) {
    robot_vote_->set_frame(i, sample_landmarks(*maps[i], maps, kLandmarks, problem_.settings.max_depth), robots[i]);
  });
  const std::optional<Pose>& start = problem_.cameras[camera_].start;
  if (!start) return;
  std::vector<Pose> nearby;
  for (const bool at_its_rotation : {true, false}) {
    take(poll_near(*start, at_its_rotation), robot_vote_);
    nearby = guesses_;
    if (convinces()) return board_.accept(camera_, ranked_, false);
  }
  guesses_ = nearby;  // the scene may yet speak for one of them
}

// The scene tells the robot from a look-alike, and places a camera that does not see the robot at all. But a table and
// a wall fit in several ways, so a pose that the robot bears out comes first, wherever it is.
void FixedSearch::find_anywhere() {
  if (board_.has_partners(camera_)) compare_with_scene();
  if (comparisons_.empty()) return;
  const std::optional<Pose>& start = problem_.cameras[camera_].start;
  if (start) take(poll_near(*start, false), scene_vote_);
  const bool fits_nearby = start && convinces();
  const std::vector<Candidate> near = ranked_;
  if (!board_.may_be_anywhere(camera_) || (fits_nearby && is_on_robot())) return board_.accept(camera_, near, false);
  // A camera on the robot makes the scene a firm guide, unlike a wrist camera that was found by itself.
  if (fits_nearby && !board_.must_look_everywhere(camera_) &&
      std::ranges::any_of(board_.sightings(), &Sighting::on_robot)) {
    board_.accept(camera_, near, false);
    Sighting found = board_.sightings()[camera_];
    found.by_scene_alone = true;
    return board_.record(camera_, found);
  }

  const std::vector<Poll> polls = polls_elsewhere();
  for (const Poll& poll : polls) {
    if (fits_robot_in(poll)) return board_.accept(camera_, ranked_, true);
  }
  if (fits_nearby) return board_.accept(camera_, near, false);
  for (const Poll& poll : polls) take(poll, scene_vote_);
  const bool moved = convinces() || !start;
  board_.accept(camera_, moved ? ranked_ : near, moved);
}

FixedSearch::Poll FixedSearch::poll_near(const Pose& start, bool at_its_rotation) const {
  const PoseGap error = problem_.priors(camera_).start;
  const double range = std::min(1.5 * error.distance + error.angle, kRoomRange);
  if (at_its_rotation) return {{start.linear()}, start.translation(), range, 16};
  return {rotations_around(start.linear(), 0.75 * error.angle), start.translation(), range, 5};
}

// Around a few other fixed cameras' stored poses, in case of an exchange, and then all round the room.
std::vector<FixedSearch::Poll> FixedSearch::polls_elsewhere() const {
  constexpr std::size_t kMaxOthers = 3;
  std::vector<Poll> polls;
  for (int other = 0; other < int(problem_.cameras.size()) && polls.size() < kMaxOthers; ++other) {
    const std::optional<Pose>& start = problem_.cameras[other].start;
    const bool is_taken = board_.sightings()[other].verified && !board_.sightings()[other].far;
    if (other != camera_ && !problem_.on_wrist(other) && start && !is_taken) polls.push_back(poll_near(*start, false));
  }
  polls.push_back(
      {level_rotations(problem_.views[board_.views_of(camera_)[0]].points), Vector3::Zero(), kRoomRange, 6});
  return polls;
}

void FixedSearch::take(const Poll& poll, const std::optional<PositionVote>& vote) {
  if (!vote) return;
  const std::size_t first = guesses_.size();
  guesses_.resize(first + poll.rotations.size() * poll.peaks);
  parallel_for(poll.rotations.size(), [&](std::size_t i) {
    std::ranges::copy(vote->peaks(poll.rotations[i], poll.centre, poll.range, poll.peaks),
                      &guesses_[first + i * poll.peaks]);
  });
}

void FixedSearch::compare_with_scene() {
  Comparer& comparer = board_.comparer();
  const std::span<const int> views = board_.views_of(camera_);
  const auto landmarks = [&](int view) {
    return sample_landmarks(problem_.views[view].map, {}, kLandmarks, problem_.settings.max_depth);
  };
  scene_vote_.emplace(views.size());
  parallel_for(views.size(), [&](std::size_t i) {
    std::vector<Surfel> known;
    for (const int partner : comparer.partners(views[i])) {
      std::ranges::copy(moved(landmarks(partner), comparer.placed(partner).base_from_side), std::back_inserter(known));
    }
    scene_vote_->set_frame(i, landmarks(views[i]), known);
  });
  for (const int view : views) {
    for (const int partner : comparer.partners(view)) {
      const Side own = comparer.searched(view);
      const Side other = comparer.placed(partner);
      comparisons_.insert(comparisons_.end(), {comparer.compare(own, other), comparer.compare(other, own)});
    }
  }
}

// Lets the new guesses compete with the start and the best so far.
bool FixedSearch::convinces() {
  if (const std::optional<Pose>& start = problem_.cameras[camera_].start) guesses_.push_back(*start);
  for (const Candidate& earlier : ranked_) guesses_.push_back(earlier.mount_from_camera);
  ranked_ = board_.contest(comparisons_).run(std::exchange(guesses_, {}), kReach);
  return board_.meets(kConvincing, camera_, ranked_);
}

Contest FixedSearch::contest_on_robot() const { return board_.contest(std::span(comparisons_).first(with_robot_)); }

bool FixedSearch::is_on_robot() const {
  return board_.meets(kOnRobot, camera_, contest_on_robot().score({ranked_[0].mount_from_camera}));
}

// The robot alone picks the finalists, which planes would crowd out. Where it is clear, it decides too, because a wrist
// camera that was found by itself may be centimetres off.
bool FixedSearch::fits_robot_in(const Poll& poll) {
  if (!robot_vote_) return false;
  take(poll, robot_vote_);
  const std::vector<Candidate> finalists = contest_on_robot().run(std::exchange(guesses_, {}), kReach);
  if (board_.meets(kUnmistakable, camera_, finalists)) {
    ranked_ = finalists;
    return true;
  }
  for (const Candidate& finalist : finalists) guesses_.push_back(finalist.mount_from_camera);
  return convinces() && is_on_robot();
}

}  // namespace rigfit::surface
