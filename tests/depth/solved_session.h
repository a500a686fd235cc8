#pragma once

#include <catch2/catch_test_macros.hpp>

#include "core/depth/calibration.h"
#include "core/io/settings_file.h"
#include "core/simulate/session/simulated_session.h"

namespace rigfit::test {

inline SimulatedSession simulate(const std::string& kind, int seed) {
  return simulate_session({.seed = seed, .kind = kind, .width = 320});
}

inline Calibration calibrate(const Session& session) {
  return find_method("surface").calibrate(session, load_settings().values, {});
}

inline void check_good(const CameraResult& result, const CameraResult& truth) {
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

inline void choose_cameras(SimulatedSession& simulated, const std::vector<int>& cameras) {
  keep_only(simulated.session.cameras, cameras);
  keep_only(simulated.session.depth, cameras);
  keep_only(simulated.truth.cameras, cameras);
}

// Gives the solver another robot than the one that the depth shows.
inline void change_model(Session& session, const std::function<void(RobotModel&)>& change) {
  auto robot = std::make_shared<RobotModel>(*session.motion.robot);
  change(*robot);
  session.motion.robot = robot;
}

}  // namespace rigfit::test
