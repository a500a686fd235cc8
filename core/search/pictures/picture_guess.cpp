#include "core/search/pictures/picture_guess.h"

#include <algorithm>

namespace rigfit::pictures {

std::vector<Guess> best_distinct(std::vector<Guess> guesses, std::size_t count) {
  constexpr double kApart = 0.06;  // metres
  constexpr double kLever = 0.35;  // for the rotations' matrices; a turn counts as its shift of a point 0.5 m away
  std::ranges::stable_sort(guesses, std::greater(), &Guess::score);
  std::vector<Guess> kept;
  for (const Guess& guess : guesses) {
    const bool repeats = std::ranges::any_of(kept, [&](const Guess& better) {
      const Pose &a = better.mount_from_camera, &b = guess.mount_from_camera;
      return (a.translation() - b.translation()).norm() + kLever * (a.linear() - b.linear()).norm() < kApart;
    });
    if (!repeats) kept.push_back(guess);
    if (kept.size() == count) break;
  }
  return kept;
}

// It pans and tilts, which keeps the horizon level, and a last small turn takes up what that leaves.
Pose aim_camera(const Vector3& eye, const Vector3& target, const Vector3& ray, double roll) {
  const Vector3 way = (target - eye).normalized();
  Pose pose = look_at(eye, target);
  pose.linear() = rotation_from_vector({0, 0, std::atan2(ray.x(), ray.z())}) * pose.linear() *
                  rotation_from_vector({std::asin(ray.normalized().y()), 0, 0});
  pose.linear() *= rotation_from_vector(ray.normalized().cross(pose.linear().transpose() * way));
  pose.linear() = rotation_from_vector(roll * way) * pose.linear();
  return pose;
}

}  // namespace rigfit::pictures
