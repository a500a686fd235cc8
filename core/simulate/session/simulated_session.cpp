#include "core/simulate/session/simulated_session.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/geometry/ray_caster.h"
#include "core/simulate/session/stereo_noise.h"
#include "core/simulate/session/stereo_pair.h"
#include "core/simulate/session/workcell.h"

namespace rigfit {
namespace {

constexpr int kWrist = 2;
constexpr double kStampDelay = -0.055;  // seconds from a row's robot state to its frames' stamps

struct TrueCamera {
  Camera camera;
  Pose pose;
  Pinhole lens;
  StereoFaults faults;
};

struct World {
  SessionRecipe recipe;
  Mesh room;
  Motion motion;
  std::vector<TrueCamera> cameras;
  double time_offset = 0;
};

Vector3 random_direction(Random& random) {
  return Vector3{random.normal(), random.normal(), random.normal()}.normalized();
}

// Moved by between the share `least` of `most` and all of it.
Pose pushed(Random& random, const Pose& pose, PoseGap most, double least = 0.25) {
  Vector6 step;
  step.head<3>() = random_direction(random);
  step.tail<3>() = random_direction(random);
  step.head<3>() *= most.distance * random.uniform(least, 1);
  step.tail<3>() *= most.angle * random.uniform(least, 1);
  return pose * pose_from_step(step);
}

Pinhole random_lens(Random& random, double focal_length, int width) {
  const double focal = random.normal(focal_length, 4);
  return Pinhole{focal, focal, random.normal(640, 6), random.normal(360, 6)}.scaled(width / 1280.0, width / 1280.0);
}

TrueCamera exterior_camera(Random& random, const SessionRecipe& recipe, int number, double table_height) {
  const double side = number % 2 == 1 ? 1 : -1;
  Vector3 eye{random.uniform(-0.1, 0.4), side * random.uniform(0.5, 0.85), random.uniform(0.3, 0.6)};
  Vector3 target{random.uniform(0.4, 0.6), random.uniform(-0.1, 0.1), table_height + random.uniform(0.05, 0.25)};
  if (recipe.kind == "averted" && number == 2) {
    eye.head<2>() << 0.62, -0.62;
    target = {1.2, -0.4, table_height - 0.1};
  }
  TrueCamera camera{{fmt::format("exo{}", number), std::to_string(20'000'000 + number), Mount::base}};
  camera.pose = look_at(eye, target, random.normal(0, 0.04));
  camera.lens = random_lens(random, 527, recipe.width);
  camera.faults = {.baseline = 0.12, .nearest = 0.3, .disparity_bias = recipe.noise * random.normal(0, 0.15)};
  return camera;
}

TrueCamera wrist_camera(Random& random, const SessionRecipe& recipe) {
  TrueCamera camera{{"wristcam", "10000001", Mount::ee}};
  camera.pose = pushed(random, pose_from_xyz_rpy({-0.077, 0.032, 0.017}, {-0.338, 0.005, -1.573}), {0.015, radians(2)});
  camera.lens = random_lens(random, 732, recipe.width);
  const double biased = std::min(recipe.noise, 1.0);
  camera.faults = {.baseline = 0.063,
                   .nearest = 0.1,
                   .alpha = 1 + biased * random.normal(0, 0.015),
                   .beta = biased * random.normal(0, 0.003)};
  return camera;
}

void choose_starts(Random& random, const std::string& kind, std::vector<TrueCamera>& cameras) {
  for (TrueCamera& own : cameras) {
    const bool on_wrist = own.camera.mount == Mount::ee;
    const PoseGap usual = on_wrist ? PoseGap{0.05, radians(5)} : PoseGap{0.25, radians(8)};
    const PoseGap far = on_wrist ? PoseGap{0.08, radians(8)} : PoseGap{0.4, radians(15)};
    own.camera.start = kind == "good"  ? own.pose
                       : kind == "far" ? pushed(random, own.pose, far, 0.8)
                                       : pushed(random, own.pose, usual);
  }
  if (kind == "lost") cameras[1].camera.start = pushed(random, cameras[1].pose, {1.2, radians(120)}, 0.5);
  if (kind == "swapped") std::swap(cameras[0].camera.start, cameras[1].camera.start);
}

World invent_world(const SessionRecipe& recipe) {
  Random random(recipe.seed);
  const double table_height = random.uniform(-0.1, 0.02);
  World world{recipe};
  world.room = furnish_room(random, table_height, recipe.kind == "bare" ? 0 : 6 + int(random.index(7)));
  world.motion = simulate_motion(random, recipe.rows, table_height, recipe.kind == "still");
  world.cameras = {exterior_camera(random, recipe, 1, table_height), exterior_camera(random, recipe, 2, table_height),
                   wrist_camera(random, recipe)};
  while (std::ssize(world.cameras) < recipe.cameras) {
    world.cameras.push_back(exterior_camera(random, recipe, int(world.cameras.size()), table_height));
  }
  for (TrueCamera& camera : world.cameras) {
    camera.faults.noise = 0.17 * recipe.noise;
    camera.faults.warp_seed = random.index(1 << 30);
  }
  choose_starts(random, recipe.kind, world.cameras);
  if (recipe.kind == "bumped") {
    world.recipe.bump = {1, recipe.rows / 2, pushed(random, Pose::Identity(), {0.05, radians(4)}, 0.3)};
  }
  world.time_offset = random.normal(0, 0.012);
  return world;
}

// The room and the robot as they were when a camera exposed a frame.
struct Moment {
  RayCaster caster;
  Pose base_from_camera;
};

Moment moment_of(const World& world, int index, int frame) {
  const TrueCamera& camera = world.cameras[index];
  const RobotPosture posture = world.motion.posture(frame, kStampDelay + world.time_offset);
  const bool grasping = world.motion.frames[frame].joints.back() > 0.55;
  const Bump& bump = world.recipe.bump;
  const Pose mounted = index == bump.camera && frame >= bump.row ? camera.pose * bump.step : camera.pose;
  return {RayCaster(std::array{world.room, dressed_robot(world.motion, posture, world.cameras[kWrist].pose, grasping)}),
          index == kWrist ? *posture.base_from_ee * mounted : mounted};
}

int height_of(const SessionRecipe& recipe) { return int(std::lround(recipe.width * 9 / 16.0)); }

// A video's height has to be even.
GreyImage render_pair(const World& world, int index, int frame) {
  const TrueCamera& camera = world.cameras[index];
  const Moment moment = moment_of(world, index, frame);
  return photograph_pair(moment.caster,
                         {moment.base_from_camera, camera.lens, world.recipe.width, height_of(world.recipe) / 2 * 2,
                          camera.faults.baseline, world.recipe.noise, std::uint32_t(camera.faults.warp_seed + frame)});
}

DepthImage render(const World& world, int index, int frame) {
  const TrueCamera& camera = world.cameras[index];
  const Moment moment = moment_of(world, index, frame);
  const Eigen::Isometry3f pose = moment.base_from_camera.cast<float>();

  DepthImage image{.width = world.recipe.width, .height = height_of(world.recipe), .lens = camera.lens};
  std::vector<float> depth;
  depth.reserve(std::size_t(image.width) * image.height);
  for (int y = 0; y < image.height; ++y) {
    for (const auto& hit : moment.caster.cast(pose.translation(), rays_of_row(camera.lens, pose, image.width, y))) {
      depth.push_back(hit ? hit->distance : 0);
    }
  }
  Random random(camera.faults.warp_seed + 1 + frame);
  add_stereo_noise(depth, camera.faults, random, image);
  return image;
}

}  // namespace

const std::vector<SessionKind>& session_kinds() {
  static const std::vector<SessionKind> kinds{
      {"typical", "stored poses up to 250 mm and 8 degrees off, the wrist's up to 50 mm and 5 degrees"},
      {"far", "up to 400 mm and 15 degrees off, the wrist's up to 80 mm and 8 degrees"},
      {"good", "the stored poses are right"},
      {"bare", "nothing is on the table"},
      {"still", "the arm does not move"},
      {"lost", "exo2's stored pose is from another place in the room"},
      {"swapped", "the two exterior cameras' stored poses are exchanged"},
      {"averted", "exo2 looks away from the robot"},
      {"bumped", "exo2 is knocked halfway through; the truth is its first pose"}};
  return kinds;
}

SimulatedSession simulate_session(const SessionRecipe& recipe) {
  if (std::ranges::count(session_kinds(), recipe.kind, &SessionKind::name) == 0) {
    throw InputError(fmt::format("\"{}\" is not a kind of session", recipe.kind), "See rigfit simulate session --help");
  }
  const auto world = std::make_shared<const World>(invent_world(recipe));
  const std::string uuid = fmt::format("simulated+{}+{}", recipe.kind, recipe.seed);
  SimulatedSession simulated{{.uuid = uuid, .motion = world->motion},
                             {.uuid = uuid, .time_offset = world->time_offset}};
  for (int index = 0; const TrueCamera& own : world->cameras) {
    simulated.session.cameras.push_back(own.camera);
    DepthStream& stream = simulated.session.depth.emplace_back();
    for (int row = 0; row < recipe.rows; row += recipe.every) stream.exposures[row] = kStampDelay;
    stream.read = [world, index](int frame) { return render(*world, index, frame); };
    stream.label = own.camera.name;
    simulated.truth.cameras.push_back({.camera = own.camera,
                                       .pose = own.pose,
                                       .depth_correction = DepthCorrection{own.faults.alpha - 1, own.faults.beta}});
    ++index;
  }
  simulated.stereo_pair = [world](int camera, int row) { return render_pair(*world, camera, row); };
  return simulated;
}

}  // namespace rigfit
