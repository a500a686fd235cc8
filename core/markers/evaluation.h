#pragma once

#include "core/markers/scene.h"

namespace rigfit::markers {

// A point on a link whose error says more to a user than the joints' do.
struct Landmark {
  std::string name;
  int link = 0;
  Vector3 point;
};

// A fingertip is the far end of each outermost link. Its wrist is the second-last revolute joint on the way there.
std::vector<Landmark> landmarks_of(const Robot& robot);

// Nothing if a joint that moves the point has no value.
std::optional<double> landmark_error(const Robot& robot, const Landmark& landmark,
                                     const std::vector<std::optional<double>>& joints,
                                     const std::vector<double>& truth);

}  // namespace rigfit::markers
