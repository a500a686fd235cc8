#pragma once

#include <string_view>
#include <vector>

#include "core/markers/picture.h"

namespace rigfit::markers {

struct PngChunks {
  std::string_view header;
  std::string_view exif;
  std::vector<std::string_view> data;
};

// As far as the file is whole.
PngChunks split_png(std::string_view bytes);

// Fills the picture from a PNG as cameras write them: 8 bits a channel, no palette, not interlaced. Inflating it in one
// call to libdeflate takes less than half of libpng's time. Returns false for any other kind, and for a damaged file.
bool decode_plain_png(const PngChunks& chunks, Picture& picture);

}  // namespace rigfit::markers
