#include "core/io/photo/stills.h"

#include <algorithm>

#include "core/io/photo/photo_decoder.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;

constexpr PhotoLimits kLimits{.min_side = 32, .max_side = 8192, .max_pixels = 34'000'000};

// JPEG's own conversion, in 16-bit fixed point.
void store_colours(const std::uint8_t* pixel, int channels, std::size_t start, PlanarPicture& picture) {
  constexpr int kHalf = 1 << 15, kNoColour = (128 << 16) + kHalf - 1;
  for (std::size_t at = start; at < start + picture.luma.width; ++at, pixel += channels) {
    const int red = pixel[0], green = pixel[1], blue = pixel[2];
    picture.luma.values[at] = (19595 * red + 38470 * green + 7471 * blue + kHalf) >> 16;
    picture.blue.values[at] = (32768 * blue - 11059 * red - 21709 * green + kNoColour) >> 16;
    picture.red.values[at] = (32768 * red - 27439 * green - 5329 * blue + kNoColour) >> 16;
  }
}

PlanarPicture as_stored(PhotoDecoder& decoder) {
  if (std::optional<PlanarPicture> planes = decoder.read_planes()) return std::move(*planes);
  PlanarPicture picture{blank_plane(decoder.width, decoder.height)};
  decoder.read_rows(/*wants_colour=*/true, [&](std::size_t y, const std::uint8_t* row, int channels) {
    if (channels == 1) {
      std::copy_n(row, decoder.width, &picture.luma.values[y * decoder.width]);
      return;
    }
    if (picture.blue.values.empty()) picture.blue = picture.red = blank_plane(decoder.width, decoder.height);
    store_colours(row, channels, y * decoder.width, picture);
  });
  return picture;
}

// Within each group of four tags: as it is, flipped left to right, both ways, and top to bottom.
GreyImage upright(const GreyImage& plane, int orientation) {
  const bool swaps = swaps_sides(orientation);
  const int flip = (orientation - 1) % 4;
  GreyImage shown = swaps ? blank_plane(plane.height, plane.width) : blank_plane(plane.width, plane.height);
  for (std::size_t at = 0; at < shown.values.size(); ++at) {
    std::size_t x = at % shown.width, y = at / shown.width;
    if (flip == 1 || flip == 2) x = shown.width - 1 - x;
    if (flip >= 2) y = shown.height - 1 - y;
    shown.values[at] = plane.values[swaps ? x * plane.width + y : y * plane.width + x];
  }
  return shown;
}

std::pair<int, int> size_of(const fs::path& file) {
  const std::unique_ptr<PhotoDecoder> decoder = open_photo(file, kLimits);
  if (swaps_sides(decoder->orientation)) return {decoder->height, decoder->width};
  return {decoder->width, decoder->height};
}

PlanarPicture read(const fs::path& file) {
  const std::unique_ptr<PhotoDecoder> decoder = open_photo(file, kLimits);
  PlanarPicture picture = as_stored(*decoder);
  const int tag = decoder->orientation;
  if (tag == 1) return picture;
  return {upright(picture.luma, tag), upright(picture.blue, tag), upright(picture.red, tag)};
}

}  // namespace
}  // namespace rigfit

extern "C" const rigfit::StillsModule* rigfit_module() {
  static const rigfit::StillsModule module{rigfit::size_of, rigfit::read};
  return &module;
}
