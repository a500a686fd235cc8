#pragma once

#include "core/fit/factor.h"
#include "core/prepare/pictures/footage.h"
#include "core/terms/pictures/picture_batch.h"

// What the track and outline terms share.
namespace rigfit::pictures {

// How well some tracks or outline points fit; see PictureTally.
struct Support {
  double tried = 0;
  double fitting = 0;
  double freedoms = 0;
  double squares = 0;  // of the weighted residuals
  double along_squares = 0;

  static Support of(const float* sums, int columns);
  Support& operator+=(const Support& other);
  double share() const { return fitting / std::max(tried, 1.0); }
};

LensData flat(const Pinhole& lens);
void write_matrix(const Pose& pose, float (&to)[3][4]);

void chain_lens(const Footage& footage, Chain& chain);

using Products = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, kOutlineColumns, kOutlineColumns>;
Products products_of(const float* sums, int columns);

// Frames that lie close together share their errors, so a video is left out a stretch at a time.
int group_of(const Motion& motion, int frame);

}  // namespace rigfit::pictures
