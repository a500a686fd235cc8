#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/base/parallel.h"
#include "core/base/statistics.h"
#include "core/simulate/session/stereo_noise.h"
#include "tests/depth/solved_session.h"

namespace rigfit::test {
namespace {

using Catch::Matchers::ContainsSubstring;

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
  const std::map<std::string, Finding> findings{
      {"good", Finding::confirmed}, {"lost", Finding::moved}, {"swapped", Finding::swapped}};
  CHECK(result.cameras[1].finding == (findings.contains(kind) ? findings.at(kind) : Finding::refined));
  if (kind == "swapped") CHECK_THAT(result.cameras[1].reason, ContainsSubstring("where exo1 was stored"));
}

TEST_CASE("cameras with no stored pose are found, and the result says why they had none") {
  SimulatedSession simulated = simulate(GENERATE("typical", "still"), 12);
  for (Camera& camera : simulated.session.cameras) camera.start.reset();
  simulated.session.cameras[0].stored_as_zeros = true;
  const Calibration result = calibrate(simulated.session);
  for (int camera = 0; camera < 3; ++camera) {
    check_good(result.cameras[camera], simulated.truth.cameras[camera]);
    CHECK(result.cameras[camera].finding == (camera == 0 ? Finding::zeros : Finding::no_guess));
  }
}

TEST_CASE("exchanged cameras and cameras with no start are found in any room") {
  const int seed = GENERATE(range(40, 44));
  CAPTURE(seed);
  SimulatedSession simulated = simulate("swapped", seed);
  if (seed % 2 == 1) simulated.session.cameras[0].start = simulated.session.cameras[1].start = std::nullopt;
  const Calibration result = calibrate(simulated.session);
  for (int camera = 0; camera < 3; ++camera) check_good(result.cameras[camera], simulated.truth.cameras[camera]);
}

TEST_CASE("something in front of a camera in its first frame is not taken for a bump") {
  SimulatedSession simulated = simulate("typical", 16);
  simulated.session.depth[0].read = [read = simulated.session.depth[0].read](int frame) {
    DepthImage image = read(frame);
    if (frame == 0) std::fill_n(image.values.begin(), image.values.size() * 3 / 4, 320);
    return image;
  };
  check_good(calibrate(simulated.session).cameras[0], simulated.truth.cameras[0]);
}

TEST_CASE("a wrist camera is found from its views alone, however its mount is stored") {
  SimulatedSession simulated = simulate("typical", 13);
  if (GENERATE(false, true)) choose_cameras(simulated, {2});
  Camera& wrist = simulated.session.cameras.back();
  wrist.name = "unlike_any_link";
  wrist.start = *wrist.start * pose_from_xyz_rpy({0.1, -0.1, 0}, {0.3, 0, radians(GENERATE(90, 180))});
  const CameraResult result = calibrate(simulated.session).cameras.back();
  check_good(result, simulated.truth.cameras.back());
  CHECK(result.finding == Finding::moved);
}

TEST_CASE("a camera with no start that sees only a plane gets no pose") {
  SimulatedSession simulated = simulate("typical", 14);
  simulated.session.cameras[1].start.reset();
  simulated.session.depth[1].read = [read = simulated.session.depth[1].read](int frame) {
    DepthImage image = read(frame);
    std::ranges::fill(image.values, 600);
    return image;
  };
  const Calibration result = calibrate(simulated.session);
  CHECK(result.cameras[1].verdict == Verdict::failed);
  for (const int camera : {0, 2}) check_good(result.cameras[camera], simulated.truth.cameras[camera]);
}

TEST_CASE("the uncertainty covers an arm whose joints lie 3 mm from their model") {
  const int seed = GENERATE(31, 32, 33);
  SimulatedSession simulated = simulate("typical", seed);
  change_model(simulated.session, [random = Random(seed)](RobotModel& robot) mutable {
    for (int joint = 1; joint <= 7; ++joint) {
      const Vector3 way{random.normal(), random.normal(), random.normal()};
      robot.tree.links[*robot.tree.find_link("link" + std::to_string(joint))].parent_from_joint.translate(
          0.003 * way.normalized());
    }
  });
  const Calibration result = calibrate(simulated.session);
  for (int camera = 0; camera < 3; ++camera) {
    const PoseGap error = gap_between(*result.cameras[camera].pose, *simulated.truth.cameras[camera].pose);
    const PoseGap sigma = sigma_of(*result.cameras[camera].covariance);
    CHECK(error.distance < 2.5 * sigma.distance);
    CHECK(error.angle < 2.5 * sigma.angle);
    CHECK(sigma.distance < 0.008);
  }
}

TEST_CASE("an arm that is thicker than its model does not draw a camera towards it") {
  SimulatedSession simulated = simulate("typical", 15);
  choose_cameras(simulated, {0});
  change_model(simulated.session, [](RobotModel& robot) {
    for (LinkSurface& surface : robot.surfaces) {
      for (Surfel& surfel : surface.surfels) surfel.point -= 0.003F * surfel.normal;
    }
  });
  CHECK(gap_between(*calibrate(simulated.session).cameras[0].pose, *simulated.truth.cameras[0].pose).distance < 0.003);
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

// A still arm whose wrist camera sees the table as an endless plane, and otherwise only what is nearer than `nearby`.
SimulatedSession still_over_empty_table(int seed, double nearby) {
  SimulatedSession simulated = simulate("still", seed);
  const Pose base_from_ee = *simulated.session.motion.posture(0).base_from_ee;
  const Pose base_from_camera = base_from_ee * *simulated.truth.cameras[2].pose;
  const auto read = simulated.session.depth[2].read;
  const DepthImage real = read(0);
  const DepthCorrection error = *simulated.truth.cameras[2].depth_correction;
  const StereoFaults faults{
      .baseline = 0.063, .alpha = 1 + error[kDepthScale], .beta = error[kDepthOffset], .noise = 0.17};
  std::vector<double> descents;  // metres down for each metre of depth
  std::vector<double> drops;
  for (int y = 0; y < real.height; ++y) {
    for (int x = 0; x < real.width; ++x) {
      const Vector3 ray((x - real.lens.cx) / real.lens.fx, (y - real.lens.cy) / real.lens.fy, 1);
      descents.push_back(-(base_from_camera.linear() * ray).z());
      if (const int value = real.values[y * real.width + x]; value > 200)
        drops.push_back(descents.back() * (faults.alpha * value / 1000 + faults.beta));
    }
  }
  std::vector<float> plane(descents.size());
  std::ranges::transform(descents, plane.begin(),
                         [drop = median(drops)](double descent) { return float(drop / descent); });
  simulated.session.depth[2].read = [=](int frame) {
    const DepthImage whole = read(frame);
    DepthImage image = whole;
    Random random(frame);
    add_stereo_noise(plane, faults, random, image);
    for (std::size_t at = 0; at < plane.size(); ++at) {
      if (whole.values[at] < 1000 * nearby) image.values[at] = whole.values[at];
    }
    return image;
  };
  simulated.session.cameras[2].start = base_from_ee.inverse() * pose_from_xyz_rpy({0.02, -0.01, 0}) * base_from_camera;
  return simulated;
}

TEST_CASE("a still wrist camera over an empty table is placed by the gripper") {
  const SimulatedSession simulated = still_over_empty_table(5, 0.17);
  check_good(calibrate(simulated.session).cameras[2], simulated.truth.cameras[2]);
}

TEST_CASE("a still wrist camera that sees only the table keeps its start along it, and is weak") {
  const SimulatedSession simulated = still_over_empty_table(GENERATE(1, 2, 3), 0);
  const Pose start = *simulated.session.cameras[2].start;
  const Pose base_from_ee = *simulated.session.motion.posture(0).base_from_ee;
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
    INFO(result.cameras[camera].reason);
    CHECK(error.distance < 0.02);
    CHECK(error.distance < 3 * sigma_of(*result.cameras[camera].covariance).distance);
  }
}

TEST_CASE("fixed cameras that nothing ties to the base are fitted to each other, and are weak") {
  std::vector<double> errors;  // some rooms leave the two free to slide along a wall
  for (int seed = 10; seed < 15; ++seed) {
    SimulatedSession simulated = simulate("typical", seed);
    choose_cameras(simulated, {0, 1});
    forget_robot(simulated.session.motion);
    const Calibration result = calibrate(simulated.session);
    const auto between = [](const Calibration& rig) { return rig.cameras[0].pose->inverse() * *rig.cameras[1].pose; };
    errors.push_back(gap_between(between(result), between(simulated.truth)).distance);
    for (const CameraResult& camera : result.cameras) {
      CHECK(camera.verdict == Verdict::weak);
      CHECK(gap_between(*camera.pose, *camera.camera.start).distance < 0.4);
    }
  }
  CHECK(median(errors) < 0.015);
}

TEST_CASE("a camera that was bumped is weak, with its pose for the longer part, and spoils no other") {
  const auto [camera, row, degrees_turned] =
      GENERATE(std::tuple(0, 80, 1.2), std::tuple(1, 1, 3.0), std::tuple(1, 150, 8.0), std::tuple(0, 70, 20.0),
               std::tuple(2, 30, 1.5), std::tuple(2, 150, 2.5));
  CAPTURE(camera, row);
  const Pose step = pose_from_xyz_rpy(degrees_turned * Vector3(0.006, -0.008, 0), {0, radians(degrees_turned), 0});
  const SimulatedSession simulated = simulate_session({.seed = 26 + row, .width = 320, .bump = {camera, row, step}});
  const Calibration result = calibrate(simulated.session);
  const CameraResult& bumped = result.cameras[camera];
  CHECK(bumped.verdict == Verdict::weak);
  CHECK(bumped.finding == Finding::bumped);
  const Pose first = *simulated.truth.cameras[camera].pose;
  CHECK((bumped.frames.front() >= row || bumped.frames.back() < row));
  CHECK(gap_between(*bumped.pose, bumped.frames.front() >= row ? first * step : first).distance < 0.006);
  CHECK(sigma_of(*bumped.covariance).distance > step.translation().norm() / 2);
  for (const int other : {(camera + 1) % 3, (camera + 2) % 3})
    check_good(result.cameras[other], simulated.truth.cameras[other]);
}

TEST_CASE("depth that is a few percent off in every camera breaks no promise") {
  SimulatedSession simulated = simulate("typical", 1);
  const double factor = GENERATE(0.96, 1.05);
  for (DepthStream& stream : simulated.session.depth) {
    stream.read = [factor, read = stream.read](int frame) {
      DepthImage image = read(frame);
      image.metres_per_unit *= factor;
      return image;
    };
  }
  const Calibration result = calibrate(simulated.session);
  for (int camera = 0; camera < 3; ++camera) {
    const PoseGap error = gap_between(*result.cameras[camera].pose, *simulated.truth.cameras[camera].pose);
    const Verdict verdict = result.cameras[camera].verdict;
    const PoseGap promise = verdict == Verdict::fair ? kFairPromise : kPromise;
    CHECK((verdict == Verdict::weak || (error.distance < promise.distance && error.angle < promise.angle)));
  }
}

TEST_CASE("depth in the wrong unit is not good, and spoils no other camera") {
  SimulatedSession simulated = simulate("typical", 11);
  const double factor = GENERATE(0.5, 2.0);
  simulated.session.depth[1].read = [factor, read = simulated.session.depth[1].read](int frame) {
    DepthImage image = read(frame);
    image.metres_per_unit *= factor;
    return image;
  };
  const Calibration result = calibrate(simulated.session);
  CHECK(result.cameras[1].verdict == Verdict::weak);
  CHECK_FALSE(result.cameras[1].finding);
  CHECK(gap_between(*result.cameras[1].pose, *simulated.truth.cameras[1].pose).distance <
        2 * sigma_of(*result.cameras[1].covariance).distance);
  for (const int camera : {0, 2}) check_good(result.cameras[camera], simulated.truth.cameras[camera]);
}

}  // namespace
}  // namespace rigfit::test
