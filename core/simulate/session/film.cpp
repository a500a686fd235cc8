#include "core/simulate/session/film.h"

#include "core/base/parallel.h"

namespace rigfit {
namespace {

constexpr double kGrain = 2.5;        // grey levels, at most
constexpr double kRightGain = -0.06;  // beside the left eye's
constexpr double kRowError = 0.25;    // pixels of a picture 1280 wide

Look look_of(const SessionRecipe& recipe) { return recipe.glossy || recipe.eyes == 1 ? Look::glossy : Look::speckled; }

// Automatic exposure wanders, and more so on the wrist, whose view changes.
double gain_at(const TrueCamera& camera, double time) {
  return 1 +
         (camera.camera.mount == Mount::ee ? 0.1 : 0.04) * std::sin(0.9 * time + double(camera.faults.warp_seed % 7));
}

}  // namespace

std::shared_ptr<const Background> Film::background(const Eye& eye, int side, bool is_bumped) {
  const auto render = [&] {
    return std::make_shared<const Background>(background_of(world_->room, eye, look_of(world_->recipe)));
  };
  if (world_->cameras[camera_].camera.mount == Mount::ee) return render();
  Kept& kept = kept_[side][is_bumped ? 1 : 0];
  std::call_once(kept.once, [&] { kept.background = render(); });
  return kept.background;
}

std::vector<PlanarPicture> Film::take(int frame, int eyes) {
  const TrueCamera& camera = world_->cameras[camera_];
  const double noise = world_->recipe.noise;
  if (camera.frozen) frame = 0;
  const Moment moment = world_->moment(camera_, frame);
  const Shadow shadow(*world_->motion.robot, moment.posture, world_->table_height);
  std::vector<PlanarPicture> photographs(eyes);
  parallel_for(eyes, [&](std::size_t number) {
    const int side = int(number);
    Eye eye = moment.eye;
    eye.base_from_eye.translate(Vector3(side * camera.faults.baseline, 0, 0));
    eye.lens.cy += side * noise * kRowError * eye.width / 1280;
    eye.width -= eye.width % 2;
    eye.height -= eye.height % 2;
    const Sensor sensor{float(gain_at(camera, world_->motion.frames[frame].time) * (1 + side * noise * kRightGain)),
                        float(noise * kGrain), std::uint32_t(camera.faults.warp_seed) + 2 * frame + side};
    photographs[side] = photograph(*background(eye, side, moment.is_bumped), shadow, moment.moving, eye,
                                   look_of(world_->recipe), sensor);
  });
  return photographs;
}

}  // namespace rigfit
