#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

// Decoding is the largest cost of reading depth and photos, so this inflates a whole PNG in one call to libdeflate,
// which libpng's row-by-row interface cannot do.
namespace rigfit {

struct PngChunks {
  std::string_view header;
  std::string_view exif;
  std::vector<std::string_view> data;
  bool ended = false;  // false if the file is truncated
};

// As far as the file goes. The signature is not checked.
PngChunks split_png(std::string_view bytes);

bool png_checksums_match(std::string_view bytes);

std::uint32_t big_endian(std::string_view bytes);

enum class PngFault { none, does_not_unpack, unknown_filter };

// Hands over each row of a PNG that is not interlaced and has one to four bytes a pixel.
PngFault read_png_rows(const PngChunks& chunks, int width, int height, int pixel_bytes,
                       const std::function<void(std::size_t y, std::uint8_t* row)>& take);

// Hands over each pixel of an interlaced PNG.
PngFault read_interlaced_png(const PngChunks& chunks, int width, int height, int pixel_bytes,
                             const std::function<void(int x, int y, const std::uint8_t* pixel)>& take);

}  // namespace rigfit
