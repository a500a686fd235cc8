#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "core/io/planes.h"

namespace rigfit {

struct PhotoLimits {
  int min_side = 0;
  int max_side = 0;
  std::int64_t max_pixels = 0;
};

// A photo of which only the header has been decoded. Its pixels can be read once, as they are stored. Throws
// InputError.
class PhotoDecoder {
 public:
  // `channels` is 1 for grey, 3 for red, green and blue, or 4 with alpha too.
  using TakeRow = std::function<void(std::size_t y, std::uint8_t* row, int channels)>;

  virtual ~PhotoDecoder() = default;

  // Rows may have colour even where none is wanted, and may come twice.
  virtual void read_rows(bool wants_colour, const TakeRow& take) = 0;

  // None, and nothing is read, unless the file holds YCbCr.
  virtual std::optional<PlanarPicture> read_planes() { return std::nullopt; }

  int width = 0;
  int height = 0;
  int orientation = 1;  // its EXIF tag
};

// A PNG or JPEG file, whatever its name says.
std::unique_ptr<PhotoDecoder> open_photo(const std::filesystem::path& file, const PhotoLimits& limits);

inline bool swaps_sides(int orientation) { return orientation >= 5; }

}  // namespace rigfit
