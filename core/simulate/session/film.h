#pragma once

#include <mutex>

#include "core/simulate/session/photograph.h"
#include "core/simulate/session/world.h"

namespace rigfit {

// Takes one simulated camera's pictures, for any number of threads.
class Film {
 public:
  Film(std::shared_ptr<const World> world, int camera) : world_(std::move(world)), camera_(camera) {}

  // The left eye's, and then the right one's if there are two.
  std::vector<PlanarPicture> take(int frame, int eyes);

 private:
  struct Kept {
    std::once_flag once;
    std::shared_ptr<const Background> background;
  };

  std::shared_ptr<const Background> background(const Eye& eye, int side, bool is_bumped);

  std::shared_ptr<const World> world_;
  int camera_;
  std::array<std::array<Kept, 2>, 2> kept_;  // of a fixed camera: for each eye, before and after a bump
};

}  // namespace rigfit
