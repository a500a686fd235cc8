#include "core/judge/bump.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/terms/depth/overlap.h"
#include "core/terms/depth/surface_term.h"
#include "tests/depth/prepared_session.h"

namespace rigfit::test {
namespace {

// With every camera where it truly was at first.
std::optional<surface::Bump> find_bump(const PreparedSession& session, const surface::Workspace& workspace) {
  using namespace surface;
  const RigState state = calibrated_state(session.problem, session.simulated.truth);
  const SurfaceTerm term(workspace, pair_views(workspace, parameters_of(session.problem, state), {true, true, false}));
  return surface::find_bump(workspace, state, term.scenes());
}

TEST_CASE("a bump is dated and measured, and there is none among the views before it") {
  const int camera = GENERATE(1, 2);
  constexpr int kRow = 100;
  const Pose step = pose_from_xyz_rpy({0.012, -0.01, 0}, {0, radians(1.5), 0});
  const PreparedSession session({.seed = 4, .width = 320, .bump = {camera, kRow, step}});
  const std::optional<surface::Bump> bump = find_bump(session, session.workspace);
  REQUIRE(bump);
  CHECK(bump->camera == camera);
  CHECK((bump->last_before < kRow && kRow <= bump->first_after));
  CHECK(gap_between(bump->step.value(), step).distance < 0.008);
  CHECK(gap_between(*bump->step, step).angle < radians(0.7));

  std::vector<surface::FrameRange> frames(3);
  frames[camera].last = kRow - 1;
  CHECK_FALSE(find_bump(session, session.workspace.within(frames)));
}

TEST_CASE("a fixed camera whose whole view changes once was bumped, which needs no pose to tell") {
  const PreparedSession session(
      {.seed = 5, .width = 320, .bump = {0, 70, pose_from_xyz_rpy({0.1, -0.15, 0}, {0, 0.35, 0})}});
  const std::optional<surface::Bump> bump = surface::find_break(session.workspace, 0);
  REQUIRE(bump);
  CHECK((bump->last_before < 70 && 70 <= bump->first_after));
  CHECK_FALSE(surface::find_break(session.workspace, 1));
}

}  // namespace
}  // namespace rigfit::test
