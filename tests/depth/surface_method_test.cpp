#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/base/parallel.h"
#include "core/depth/calibration.h"
#include "core/io/settings_file.h"
#include "core/simulate/session/simulated_session.h"

namespace rigfit::test {
namespace {

using Catch::Matchers::ContainsSubstring;

SimulatedSession simulate(const std::string& kind, int seed) {
  return simulate_session({.seed = seed, .kind = kind, .width = 320});
}

Calibration calibrate(const Session& session) {
  return find_method("surface").calibrate(session, load_settings().values, {});
}

void check_good(const CameraResult& result, const CameraResult& truth) {
  INFO(result.camera.name << ": " << result.reason);
  REQUIRE(result.verdict == Verdict::good);
  const PoseGap error = gap_between(*result.pose, *truth.pose);
  CHECK(error.distance < 0.006);
  CHECK(error.angle < radians(0.5));
  CHECK(error.distance < 3 * sigma_of(*result.covariance).distance);
}

template <class T>
void keep_only(std::vector<T>& items, const std::vector<int>& kept) {
  std::vector<T> result;
  result.reserve(kept.size());
  for (const int index : kept) result.push_back(items[index]);
  items = result;
}

void choose_cameras(SimulatedSession& simulated, const std::vector<int>& cameras) {
  keep_only(simulated.session.cameras, cameras);
  keep_only(simulated.session.depth, cameras);
  keep_only(simulated.truth.cameras, cameras);
}

void forget_robot(Motion& motion) {
  for (int frame = 0; frame < int(motion.frames.size()); ++frame) {
    motion.frames[frame].base_from_ee = motion.posture(frame, -0.055).base_from_ee;
  }
  motion.robot.reset();
  motion.ee_link.reset();
  motion.timed = false;
}

TEST_CASE("every camera is recovered, whatever is wrong with its stored pose") {
  const std::string kind = GENERATE("typical", "good", "far", "bare", "lost", "swapped");
  INFO(kind);
  const SimulatedSession simulated = simulate(kind, 20 + int(kind.size()));
  const Calibration result = calibrate(simulated.session);
  for (int camera = 0; camera < 3; ++camera) check_good(result.cameras[camera], simulated.truth.cameras[camera]);
  CHECK(std::abs(*result.time_offset - *simulated.truth.time_offset) < 0.003);
  CHECK(std::abs((*result.cameras[2].depth_correction)[kDepthScale] -
                 (*simulated.truth.cameras[2].depth_correction)[kDepthScale]) < 0.008);
  CHECK(result.cameras[2].after->median_distance.value() < 0.002);
}

TEST_CASE("the result is the same for any number of threads and in any batch") {
  const SimulatedSession first = simulate("typical", 1), second = simulate("far", 2);
  Calibration alone;
  with_threads(1, [&] { alone = calibrate(first.session); });
  const std::string name = "surface";
  const Method& method = find_method(name);
  const auto other = method.prepare(second.session, load_settings().values);
  const auto same = method.prepare(first.session, load_settings().values);
  method.solve(std::array{other.get(), same.get()}, {});
  const Calibration batched = method.finish(*same);
  for (int camera = 0; camera < 3; ++camera) {
    CHECK(alone.cameras[camera].pose->matrix() == batched.cameras[camera].pose->matrix());
    CHECK(*alone.cameras[camera].covariance == *batched.cameras[camera].covariance);
  }
}

TEST_CASE("a still wrist camera over an empty table keeps its start along the table, and is weak") {
  SimulatedSession simulated = simulate("still", 5);
  const Pose truth = *simulated.truth.cameras[2].pose;
  const Pose base_from_ee = *simulated.session.motion.posture(0).base_from_ee;
  // It sees only the plane that most of its real view shows.
  const DepthImage real = simulated.session.depth[2].read(0);
  const Pose base_from_camera = base_from_ee * truth;
  const Pinhole lens = real.lens;
  const auto height_at = [&](int x, int y, double z) {
    return (base_from_camera * Vector3(z * (x - lens.cx) / lens.fx, z * (y - lens.cy) / lens.fy, z)).z();
  };
  std::vector<double> heights;
  for (int at = 0; at < real.width * real.height; at += 17) {
    if (real.values[at] > 200) heights.push_back(height_at(at % real.width, at / real.width, real.values[at] / 1000.0));
  }
  std::ranges::sort(heights);
  const double table = heights[heights.size() / 2];
  simulated.session.depth[2].read = [=, read = simulated.session.depth[2].read](int frame) {
    DepthImage image = read(frame);
    for (int at = 0; at < image.width * image.height; ++at) {
      if (std::abs(height_at(at % image.width, at / image.width, image.values[at] / 1000.0) - table) > 0.004)
        image.values[at] = 0;
    }
    return image;
  };
  const Pose start = base_from_ee.inverse() * pose_from_xyz_rpy({0.02, -0.01, 0}) * base_from_camera;
  simulated.session.cameras[2].start = start;

  const Calibration result = calibrate(simulated.session);
  check_good(result.cameras[0], simulated.truth.cameras[0]);
  CHECK(result.cameras[2].verdict == Verdict::weak);
  CHECK_THAT(result.cameras[2].reason, ContainsSubstring("keeps its start"));
  const Vector3 moved = base_from_ee.linear() * (result.cameras[2].pose->translation() - start.translation());
  CHECK(moved.head<2>().norm() < 0.002);
  CHECK(std::abs(moved.z()) < 0.008);
  CHECK(sigma_of(*result.cameras[2].covariance).distance > 0.05);
}

TEST_CASE("a dead camera fails, blank frames are replaced, and the rest are solved") {
  SimulatedSession simulated = simulate("typical", 7);
  const auto blank_before = [&](int camera, int first_good) {
    simulated.session.depth[camera].read = [first_good, read = simulated.session.depth[camera].read](int frame) {
      DepthImage image = read(frame);
      if (frame < first_good) std::ranges::fill(image.values, 0);
      return image;
    };
  };
  blank_before(0, 1000);
  blank_before(1, 60);
  const Calibration result = calibrate(simulated.session);
  CHECK(result.cameras[0].verdict == Verdict::failed);
  CHECK_FALSE(result.cameras[0].pose);
  CHECK(result.cameras[1].frames.size() == 8);
  for (const int camera : {1, 2}) check_good(result.cameras[camera], simulated.truth.cameras[camera]);
}

TEST_CASE("any number of fixed and wrist cameras is solved, with or without a guess") {
  SimulatedSession simulated = simulate("typical", 8);
  choose_cameras(simulated, GENERATE(std::vector{0}, std::vector{2}, std::vector{2, 0, 1, 2, 0}));
  if (simulated.session.cameras.size() == 5) simulated.session.cameras[2].start.reset();
  const Calibration result = calibrate(simulated.session);
  for (std::size_t camera = 0; camera < result.cameras.size(); ++camera)
    check_good(result.cameras[camera], simulated.truth.cameras[camera]);
}

TEST_CASE("with no robot model, the wrist's motion ties the fixed cameras to the base") {
  SimulatedSession simulated = simulate("typical", 9);
  forget_robot(simulated.session.motion);
  const Calibration result = calibrate(simulated.session);
  for (int camera = 0; camera < 3; ++camera) {
    const PoseGap error = gap_between(*result.cameras[camera].pose, *simulated.truth.cameras[camera].pose);
    CHECK(error.distance < 0.02);
    CHECK(error.distance < 3 * sigma_of(*result.cameras[camera].covariance).distance);
  }
}

TEST_CASE("fixed cameras that nothing ties to the base are fitted to each other, and are weak") {
  SimulatedSession simulated = simulate("typical", 10);
  choose_cameras(simulated, {0, 1});
  forget_robot(simulated.session.motion);
  const Calibration result = calibrate(simulated.session);
  const auto between = [](const Calibration& rig) { return rig.cameras[0].pose->inverse() * *rig.cameras[1].pose; };
  CHECK(gap_between(between(result), between(simulated.truth)).distance < 0.015);
  for (const CameraResult& camera : result.cameras) {
    CHECK(camera.verdict == Verdict::weak);
    CHECK(gap_between(*camera.pose, *camera.camera.start).distance < 0.3);
  }
}

TEST_CASE("a camera that was knocked during the session is not good") {
  const SimulatedSession simulated = simulate("bumped", GENERATE(26, 27));
  const Calibration result = calibrate(simulated.session);
  CHECK(result.cameras[1].verdict == Verdict::weak);
  check_good(result.cameras[0], simulated.truth.cameras[0]);
}

TEST_CASE("depth in the wrong unit is not good, and spoils no other camera") {
  SimulatedSession simulated = simulate("typical", 11);
  simulated.session.depth[1].read = [read = simulated.session.depth[1].read](int frame) {
    DepthImage image = read(frame);
    image.metres_per_unit *= 2;
    return image;
  };
  const Calibration result = calibrate(simulated.session);
  CHECK(result.cameras[1].verdict == Verdict::weak);
  for (const int camera : {0, 2}) check_good(result.cameras[camera], simulated.truth.cameras[camera]);
}

}  // namespace
}  // namespace rigfit::test
