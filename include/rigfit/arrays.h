#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <variant>

namespace rigfit {

// Lists of rows. A transform named T_a_b maps points in frame b to frame a, in metres.
using Transform = std::array<std::array<double, 4>, 4>;
using CameraMatrix = std::array<std::array<double, 3>, 3>;

// Depth or a picture, row after row with no gaps. It shares its pixels, which must not change while it is in use.
// Pictures are 8-bit grey, RGB or RGBA. Depth is 16-bit steps or floating-point metres, and 0 or NaN where there is
// none.
struct Image {
  template <class Value>
  using Pixels = std::shared_ptr<const Value[]>;  // NOLINT(*-avoid-c-arrays)

  // A frame that a camera lacks has no pixels.
  std::variant<std::monostate, Pixels<std::uint8_t>, Pixels<std::uint16_t>, Pixels<float>, Pixels<double>> pixels;
  int width = 0;
  int height = 0;
  int channels = 1;
};

}  // namespace rigfit
