#include "core/io/streams/intrinsics.h"

#include <fmt/format.h>

#include <cmath>

#include "rigfit/error.h"

namespace rigfit {
namespace {

constexpr double kMaxCentreOffset = 0.15;  // of the picture's size; a third less or more resolution is past it
constexpr double kMaxShapeChange = 0.02;
constexpr double kMaxPixelAspect = 1.1;  // DROID's list with fy and cx exchanged is past it
constexpr int kMaxSide = 65536;

bool is_centred(const Pinhole& lens, Intrinsics::Size size) {
  return std::abs(lens.cx / size.width - 0.5) < kMaxCentreOffset &&
         std::abs(lens.cy / size.height - 0.5) < kMaxCentreOffset;
}

Pinhole read_lens(const JsonInput& matrix) {
  if (matrix.elements().size() == 4) {
    const std::vector<double> list = matrix.numbers(4);
    if (list[0] > kMaxPixelAspect * list[2] || list[2] > kMaxPixelAspect * list[0]) {
      matrix.fail("has very different fx and fy", "Mind the order, which is [fx, cx, fy, cy]");
    }
    return {.fx = list[0], .fy = list[2], .cx = list[1], .cy = list[3]};
  }
  const bool is_flat = matrix.elements().size() == 9;  // row by row, as ROS has it
  const Matrix3 k = is_flat ? Matrix3(Matrix3(matrix.numbers(9).data()).transpose()) : Matrix3(matrix.matrix(3, 3));
  if (k(2, 0) != 0 || k(2, 1) != 0 || k(2, 2) != 1) {
    matrix.fail("is not a camera matrix", "Write it as [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]");
  }
  return {.fx = k(0, 0), .fy = k(1, 1), .cx = k(0, 2), .cy = k(1, 2)};
}

}  // namespace

Pinhole Intrinsics::fitted_to(Size actual, const std::filesystem::path& image_file) const {
  if (!size && is_centred(lens, actual)) return lens;
  if (!size && !(typical_size && is_centred(lens, *typical_size))) {
    throw InputError(image_file,
                     fmt::format("is {}x{}, but the lens in {} has its centre at ({:.0f}, {:.0f})", actual.width,
                                 actual.height, origin, lens.cx, lens.cy),
                     R"(Add the "width" and "height" that the lens was calibrated at)", ErrorCode::mismatch);
  }
  const Size given = size ? *size : *typical_size;
  const double x = double(actual.width) / given.width;
  const double y = double(actual.height) / given.height;
  if (std::abs(x / y - 1) > kMaxShapeChange) {
    throw InputError(image_file,
                     fmt::format("is {}x{}, another shape than the {}x{} of its lens in {}, so it may be cropped or "
                                 "stretched",
                                 actual.width, actual.height, given.width, given.height, origin),
                     "Give the intrinsics for its own size", ErrorCode::mismatch);
  }
  return lens.scaled(x, y);
}

void Intrinsics::apply_to(PictureStream& stream, const std::filesystem::path& image_file) const {
  stream.lens = fitted_to({stream.width, stream.height}, image_file);
  stream.lens_doubt = doubt;
}

Intrinsics unknown_lens(Intrinsics::Size size) {
  const double focal = std::max(size.width, size.height) / (2 * std::tan(radians(65) / 2));
  return {.lens = {focal, focal, (size.width - 1) / 2.0, (size.height - 1) / 2.0},
          .size = size,
          .doubt = LensDoubt{0.3, 0.015}};
}

Intrinsics read_intrinsics(const JsonInput& matrix, const JsonInput& holder) {
  Intrinsics intrinsics{.lens = read_lens(matrix), .origin = matrix.file()};
  if (std::min(intrinsics.lens.fx, intrinsics.lens.fy) < 10 || std::max(intrinsics.lens.fx, intrinsics.lens.fy) > 1e6) {
    matrix.fail("has no usable focal length", "Give the camera's intrinsics in pixels");
  }
  if (std::max(std::abs(intrinsics.lens.cx), std::abs(intrinsics.lens.cy)) > kMaxSide) {
    matrix.fail("has no usable principal point", "Give the camera's intrinsics in pixels");
  }
  if (holder.is_object() && (holder.find("width") || holder.find("height"))) {
    intrinsics.size = {holder["width"].integer(1, kMaxSide), holder["height"].integer(1, kMaxSide)};
  }
  return intrinsics;
}

}  // namespace rigfit
