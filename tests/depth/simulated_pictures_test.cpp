#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/geometry/ray_caster.h"
#include "core/io/planes.h"
#include "core/simulate/session/photograph.h"
#include "core/simulate/session/world.h"
#include "rigfit/error.h"

namespace rigfit {
namespace {

GreyImage luma_of(const SimulatedSession& simulated, int camera, int frame) {
  GreyImage image;
  simulated.session.pictures[camera].read(std::span(&frame, 1),
                                          [&](int, const Shot& shot) { image = joined({shot.left.luma}); });
  return image;
}

// Of the pixels that differ by more than grain, shadows and the exposure's drift can make them.
double share_changed(const GreyImage& a, const GreyImage& b) {
  double changed = 0;
  for (std::size_t at = 0; at < a.values.size(); ++at) changed += std::abs(a.values[at] - b.values[at]) > 55 ? 1 : 0;
  return changed / double(a.values.size());
}

SimulatedSession filmed(const std::string& kind) {
  return simulate_session({.seed = 2, .kind = kind, .width = 160, .rows = 20, .eyes = 1});
}

TEST_CASE("simulated pictures show what rays from the true camera hit") {
  const World world = invent_world({.seed = 3, .width = 96, .rows = 20, .eyes = 1});
  const Moment moment = world.moment(GENERATE(0, kSimulatedWrist), 9);
  const Eye& eye = moment.eye;
  const Raster raster = rasterise(meshes_of(moment.moving), eye, background_of(world.room, eye, Look::glossy).nearness);
  const RayCaster caster(std::array{merged_mesh(world.room), merged_mesh(moment.moving)});
  const Eigen::Isometry3f pose = eye.base_from_eye.cast<float>();
  int on_robot = 0, wrong = 0;
  for (int pixel = 0; pixel < eye.width * eye.height; ++pixel) {
    const int x = pixel % eye.width, y = pixel / eye.width, sample = (x + y) % 4;
    const Eigen::Vector3f ray =
        pose.linear() * eye.ray(float(x) + samples_across()[sample], float(y) + samples_down()[sample]);
    const auto hit = caster.cast(pose.translation(), std::span(&ray, 1))[0];
    const float nearness = raster.nearness[pixel][sample];
    wrong += int(hit ? std::abs(hit->distance * nearness - 1) > 0.002 : nearness > 0);
    on_robot += int(raster.facets[pixel][sample].mesh != 0);
  }
  CHECK(on_robot > 200);
  CHECK(wrong <= 3);  // rays that graze an edge
}

TEST_CASE("a simulated part's pattern moves with it") {
  const Eye eye{Pose::Identity(), {100, 100, 31.5, 31.5}, 64, 64};
  const auto plate = std::make_shared<const Shape>(box_mesh({2, 2, 0.2}));
  const auto picture = [&](double shift) {
    return background_of({{plate, pose_from_xyz_rpy({shift, 0, 0.6}), Material::object}}, eye, Look::speckled).colours;
  };
  const std::vector<Rgb> before = picture(0), after = picture(0.025);  // 5 pixels
  float moved = 0, in_place = 0;
  for (int at = 64 * 30; at < 64 * 30 + 59; ++at) {
    moved += std::abs(after[at + 5][0] - before[at][0]);
    in_place += std::abs(after[at][0] - before[at][0]);
  }
  CHECK(moved < in_place / 10);
}

TEST_CASE("simulated videos have each camera's own delay, and a lens in doubt where none is given") {
  const SimulatedSession simulated =
      simulate_session({.seed = 1, .width = 320, .rows = 4, .eyes = 1, .lens_given = false});
  for (int camera = 0; camera < 3; ++camera) {
    const PictureStream& stream = simulated.session.pictures[camera];
    const CameraResult& truth = simulated.truth.cameras[camera];
    CHECK(simulated.session.depth[camera].exposures.empty());
    CHECK(std::abs(*truth.time_offset - (camera == kSimulatedWrist ? 0.05 : 0.04)) < 0.025);
    CHECK(*truth.time_offset != *simulated.truth.time_offset);
    CHECK(stream.lens.cx == 159.5);
    CHECK(truth.lens->pinhole.fx != stream.lens.fx);
    CHECK(std::abs(truth.lens->pinhole.fx / stream.lens.fx - 1) < 3 * stream.lens_doubt.value().focal);
  }
}

TEST_CASE("each kind of simulated video shows what it says") {
  const auto change = [](const SimulatedSession& simulated, int camera) {
    return share_changed(luma_of(simulated, camera, 0), luma_of(simulated, camera, 16));
  };
  const SimulatedSession typical = filmed("typical"), frozen = filmed("frozen");
  CHECK(change(typical, 1) > 0.01);
  CHECK((luma_of(frozen, 1, 0).values == luma_of(frozen, 1, 16).values));
  CHECK((luma_of(frozen, 0, 16).values == luma_of(typical, 0, 16).values));
  CHECK(change(filmed("still"), 1) == 0);
  CHECK(change(filmed("averted"), 1) == 0);
  CHECK(change(filmed("decoy"), 1) > 0.01);
  CHECK(share_changed(luma_of(filmed("twin"), 1, 0), luma_of(typical, 1, 0)) > 0.002);
  CHECK((luma_of(filmed("bumped"), 1, 9).values == luma_of(typical, 1, 9).values));
  CHECK(share_changed(luma_of(filmed("bumped"), 1, 10), luma_of(typical, 1, 10)) > 0.005);
  CHECK_FALSE(filmed("zeros").session.cameras[0].start);
  CHECK_THROWS_AS(simulate_session({.kind = "frozen"}), InputError);
}

TEST_CASE("simulated stills have no clock, and unrelated poses") {
  const SimulatedSession simulated = simulate_session({.width = 160, .rows = 6, .eyes = 1, .stills = true});
  CHECK_FALSE(simulated.session.motion.timed);
  CHECK_FALSE(simulated.truth.cameras[0].time_offset);
  for (int frame = 1; frame < 6; ++frame) {
    const Motion& motion = simulated.session.motion;
    CHECK(gap_between(*motion.posture(frame - 1).base_from_ee, *motion.posture(frame).base_from_ee).angle >
          radians(10));
  }
}

}  // namespace
}  // namespace rigfit
