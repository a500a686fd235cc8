#include "core/terms/pictures/picture_factors.h"

#include "core/fit/rig_blocks.h"

namespace rigfit::pictures {

Support Support::of(const float* sums, int columns) {
  return {sums[kTried], sums[kFitting], sums[kFreedoms],
          columns > 0 ? sums[product_index(kResidualColumn, kResidualColumn)] : 0, sums[kAlongSquares]};
}

Support& Support::operator+=(const Support& other) {
  return *this = {tried + other.tried, fitting + other.fitting, freedoms + other.freedoms, squares + other.squares,
                  along_squares + other.along_squares};
}

LensData flat(const Pinhole& lens) { return {float(lens.fx), float(lens.fy), float(lens.cx), float(lens.cy)}; }

void write_matrix(const Pose& pose, float (&to)[3][4]) {
  Eigen::Matrix<float, 3, 4, Eigen::RowMajor>::Map(to[0]) = pose.affine().cast<float>();
}

void chain_lens(const Footage& footage, Chain& chain) {
  chain.add(lens_block(footage.camera), kLensColumn, Matrix3(Vector3(1, footage.width, footage.width).asDiagonal()));
}

Products products_of(const float* sums, int columns) {
  Products products(columns, columns);
  for (int b = 0; b < columns; ++b) {
    for (int a = 0; a <= b; ++a) products(a, b) = products(b, a) = sums[product_index(a, b)];
  }
  return products;
}

int group_of(const Motion& motion, int frame) {
  constexpr int kStretches = 10;
  return motion.timed ? frame - frame % ((int(motion.frames.size()) + kStretches - 1) / kStretches) : frame;
}

}  // namespace rigfit::pictures
