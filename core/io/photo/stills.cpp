#include "core/io/photo/stills.h"

#include "core/io/photo/photo_decoder.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;

constexpr PhotoLimits kLimits{.min_side = kMinStillSide, .max_side = kMaxStillSide, .max_pixels = 34'000'000};

PlanarPicture as_stored(PhotoDecoder& decoder) {
  if (std::optional<PlanarPicture> planes = decoder.read_planes()) return std::move(*planes);
  PlanarPicture picture{blank_plane(decoder.width, decoder.height)};
  decoder.read_rows(/*wants_colour=*/true,
                    [&](std::size_t y, const std::uint8_t* row, int channels) { picture.set_row(y, row, channels); });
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
