#pragma once

#include "core/geometry/raster.h"
#include "core/io/planes.h"
#include "core/simulate/session/look.h"
#include "core/simulate/session/shadow.h"

namespace rigfit {

// The room as an eye sees it with nothing in front, which serves a fixed camera for every frame.
struct Background {
  std::vector<Eigen::Array4f> nearness;
  std::vector<Rgb> colours;
};
Background background_of(const Parts& room, const Eye& eye, Look look);

struct Sensor {
  float gain = 1;
  float grain = 0;  // grey levels, at most
  std::uint32_t seed = 0;
};

// As videos hold one: luma from 16 to 235, and colour at half the size. The eye's width and height must be even.
PlanarPicture photograph(const Background& background, const Shadow& shadow, const Parts& moving, const Eye& eye,
                         Look look, const Sensor& sensor);

}  // namespace rigfit
