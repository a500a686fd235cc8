#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/chamfer/chamfer_method.h"
#include "core/chamfer/problem.h"
#include "core/depth/chamfer_metric.h"
#include "core/depth/frame_choice.h"
#include "core/depth/sampled_views.h"
#include "core/io/settings_file.h"
#include "core/simulate/session/simulated_session.h"
#include "rigfit/error.h"

namespace rigfit::chamfer {
namespace {

using Catch::Matchers::ContainsSubstring;

Session small_session(int seed) { return simulate_session({.seed = seed, .width = 160}).session; }

Settings small_settings(int steps) {
  Settings settings = load_settings().values;
  settings.chamfer.sampling.frames = 2;
  settings.chamfer.sampling.stride = 2;
  settings.chamfer.points_per_view = 400;
  settings.chamfer.steps = steps;
  return settings;
}

Calibration calibrate(const Session& session, const Settings& settings) {
  return method().calibrate(session, settings, Device());
}

std::vector<std::optional<Pose>> poses_of(const Calibration& calibration) {
  std::vector<std::optional<Pose>> poses(calibration.cameras.size());
  std::ranges::transform(calibration.cameras, poses.begin(), &CameraResult::pose);
  return poses;
}

double wrist_shift(const Calibration& calibration) {
  return gap_between(*calibration.cameras[2].pose, *calibration.cameras[2].camera.start).distance;
}

TEST_CASE("the method lowers the metric, and vouches for nothing") {
  const Session session = small_session(1);
  const Calibration result = calibrate(session, small_settings(100));
  const ChamferMetric metric(session, {.frames = 2, .stride = 2, .max_depth = 1.8, .keep = 0.5});
  const auto before = metric.measure({session.cameras[0].start, session.cameras[1].start, session.cameras[2].start});
  const auto after = metric.measure(poses_of(result));
  CHECK(*after[0].metres + *after[1].metres + *after[2].metres <
        0.8 * (*before[0].metres + *before[1].metres + *before[2].metres));
  for (const CameraResult& camera : result.cameras) {
    CHECK(camera.verdict == Verdict::unchecked);
    CHECK(!camera.covariance);
    CHECK(camera.evidence.depth);
    CHECK(camera.lens.value().pinhole.fx == session.depth[&camera - result.cameras.data()].read(0).lens.fx);
    CHECK(camera.frames == std::vector{0, 152});
  }
}

TEST_CASE("a job's result on a GPU does not depend on its batch", "[gpu]") {
  const Method& method = chamfer::method();
  const Device gpu = choose_device("cuda");
  const Session session = small_session(2);
  std::vector settings(3, small_settings(5));
  for (Settings& each : settings) each.chamfer.sampling.frames = 1;
  settings[1].chamfer.points_per_view = 77;
  settings[1].chamfer.learning_rate = 0.002;
  settings[2].chamfer.soft_trimming = true;
  const std::array jobs{method.prepare(session, settings[0]), method.prepare(session, settings[1]),
                        method.prepare(session, settings[2])};
  method.solve(std::array{jobs[0].get(), jobs[1].get(), jobs[2].get()}, gpu);
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    const auto together = poses_of(method.finish(*jobs[job]));
    const auto alone = poses_of(method.calibrate(session, settings[job], gpu));
    for (std::size_t i = 0; i < alone.size(); ++i) CHECK(gap_between(*together[i], *alone[i]).distance < 1e-5);
  }
}

TEST_CASE("a camera with no depth or no start fails, and the others are solved") {
  Session session = small_session(3);
  std::string reason;
  SECTION("no frames") {
    session.depth[0] = {};
    reason = "no depth";
  }
  SECTION("only zeros") {
    session.depth[0].read = [](int) { return DepthImage{4, 4, std::vector<std::uint16_t>(16), 0.001, {1, 1, 2, 2}}; };
    reason = "no depth";
  }
  SECTION("no start") {
    session.cameras[0].start.reset();
    reason = "stored pose";
  }
  const Calibration result = calibrate(session, small_settings(3));
  CHECK(result.cameras[0].verdict == Verdict::failed);
  CHECK(!result.cameras[0].pose);
  CHECK_THAT(result.cameras[0].reason, ContainsSubstring(reason));
  CHECK(wrist_shift(result) > 0.001);

  session.depth[1] = {};
  CHECK_THROWS_AS(calibrate(session, small_settings(3)), InputError);
}

TEST_CASE("a rig of one camera is told that it needs two, and not to check its depth") {
  Session session = small_session(3);
  session.cameras.resize(1);
  session.depth.resize(1);
  CHECK_THROWS_WITH(calibrate(session, small_settings(1)),
                    ContainsSubstring("needs two cameras with a stored pose, and this session has 1"));
}

TEST_CASE("a session past the size limit is refused before it is read") {
  Session session = small_session(3);
  session.cameras.resize(40, session.cameras[0]);
  session.depth.resize(40, {session.depth[0].exposures});
  CHECK_THROWS_WITH(calibrate(session, load_settings().values), ContainsSubstring("at most 50 million"));
}

TEST_CASE("the prior holds the wrist near its start") {
  const Session session = small_session(4);
  Settings settings = small_settings(100);
  const double free = wrist_shift(calibrate(session, settings));
  settings.chamfer.prior_near_start = true;
  settings.chamfer.prior_weight = 1;
  CHECK(wrist_shift(calibrate(session, settings)) < free / 5);
}

TEST_CASE("the mask takes the gripper from the wrist's view, and nothing from the others") {
  Session session = small_session(5);
  Settings settings = small_settings(1);
  settings.chamfer.points_per_view = 100'000;
  const Problem whole = prepare_problem(session, settings);
  settings.chamfer.mask_gripper = true;
  const Problem masked = prepare_problem(session, settings);
  const auto count_nearer = [](const Problem::View& view, bool nearer, float depth) {
    int count = 0;
    for (int i = 0; i < view.cloud.size(); ++i) count += (point_at(view.cloud.span().leaves, i).z < depth) == nearer;
    return count;
  };
  CHECK(masked.views[0].cloud.size() == whole.views[0].cloud.size());
  CHECK(count_nearer(whole.views[2], true, 0.15F) > 20);
  CHECK(count_nearer(masked.views[2], true, 0.15F) == 0);
  CHECK(count_nearer(masked.views[2], false, 0.35F) == count_nearer(whole.views[2], false, 0.35F));

  for (Motion::Frame& frame : session.motion.frames) frame.base_from_ee = Pose::Identity();
  session.motion.robot.reset();
  CHECK_THROWS_WITH(prepare_problem(session, settings), ContainsSubstring("no model of a tool"));
}

TEST_CASE("frames can be chosen for variety, and the wrist's depth corrected") {
  const Session session = small_session(6);
  Settings settings = small_settings(5);
  settings.chamfer.frames_by_pose_variety = true;
  settings.chamfer.correct_wrist_depth = true;
  const Calibration result = calibrate(session, settings);
  CHECK(std::ranges::is_permutation(result.cameras[0].frames,
                                    frames_by_pose_variety(session.motion, shared_frames(session, 2), 2)));
  CHECK(!result.cameras[0].depth_correction);
  CHECK(result.cameras[2].depth_correction.value()[kDepthScale] != 0);
}

}  // namespace
}  // namespace rigfit::chamfer
