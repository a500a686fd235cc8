#include "core/search/depth/search.h"

#include <catch2/catch_test_macros.hpp>

#include "tests/depth/prepared_session.h"

namespace rigfit::test {
namespace {

using namespace surface;
using enum SearchStep;

void check_found(const SearchSummary& summary, const Pose& truth, SearchStep step) {
  REQUIRE(summary.is_verified());
  CHECK(summary.found->step == step);
  const PoseGap error = gap_between(summary.found->mount_from_camera, truth);
  CHECK(error.distance < 0.025);
  CHECK(error.angle < radians(2.5));
}

TEST_CASE("the search goes only as far as a camera needs, and no further than it may") {
  SimulatedSession simulated = simulate_session({.seed = 24, .width = 320});
  std::optional<Pose>& start = simulated.session.cameras[1].start;
  start = pose_from_xyz_rpy({0, 0, 0}, {0, 0, radians(180)}) * *start;
  const PreparedSession session(std::move(simulated));
  std::vector<SearchRequest> requests(3);
  const std::vector<SearchSummary> found = find_cameras(session.workspace, requests);
  check_found(found[0], session.truth(0), robot_near_start);
  check_found(found[1], session.truth(1), robot_elsewhere);
  check_found(found[2], session.truth(2), near_start);
  CHECK((found[1].found->far && !found[0].found->far && !found[2].found->far));
  CHECK(found[0].attempts.back().step == robot_near_start);
  CHECK(found[1].attempts.front().step == robot_near_start);

  requests[1].ruled_out = {robot_elsewhere, scene_elsewhere};
  requests[2].ruled_out = {near_start};
  const std::vector<SearchSummary> again = find_cameras(session.workspace, requests);
  CHECK(again[0].found->mount_from_camera.matrix() == found[0].found->mount_from_camera.matrix());
  CHECK(again[1].attempts.back().step == near_start);
  check_found(again[2], session.truth(2), every_mount);
}

TEST_CASE("a known camera is not searched for, and places one that does not see the robot") {
  const PreparedSession session({.seed = 1, .kind = "averted", .width = 320});
  std::vector<SearchRequest> requests(3);
  for (const int camera : {0, 2}) requests[camera].known = session.truth(camera);
  const std::vector<SearchSummary> found = find_cameras(session.workspace, requests);
  check_found(found[0], session.truth(0), known);
  CHECK(found[0].attempts.empty());
  check_found(found[1], session.truth(1), scene_near_start);

  // Known cameras without depth are no partners.
  const std::vector<SearchSummary> alone = find_cameras(session.workspace.within({kNoFrames, {}, kNoFrames}), requests);
  CHECK(alone[0].is_verified());
  CHECK_FALSE(alone[1].is_verified());
}

TEST_CASE("a misplaced partner does not hide a camera that the robot makes plausible") {
  const PreparedSession session({.seed = 2, .width = 320});
  std::vector<SearchRequest> requests(3);
  requests[2].known = session.truth(2) * pose_from_xyz_rpy({0, 0, -0.25});  // what it sees then hangs in the air
  SearchOptions options;
  options.convincing.agreeing_share = options.unmistakable.agreeing_share = 1;  // as with very noisy depth
  const std::vector<SearchSummary> found =
      find_cameras(session.workspace.within({{}, kNoFrames, {}}), requests, options);
  check_found(found[0], session.truth(0), robot_near_start);
}

}  // namespace
}  // namespace rigfit::test
