#include <png.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/io/photo/photo_formats.h"
#include "core/io/png_rows.h"

namespace rigfit::photo {
namespace {

namespace fs = std::filesystem;

class PngDecoder : public PhotoDecoder {
 public:
  PngDecoder(std::string bytes, fs::path file) : bytes_(std::move(bytes)), file_(std::move(file)) {
    if (!png_image_begin_read_from_memory(&png_, bytes_.data(), bytes_.size())) throw damaged(file_, png_.message);
    chunks_ = split_png(bytes_);
    width = int(png_.width);
    height = int(png_.height);
    orientation = orientation_in(std::string(kExifHeader).append(chunks_.exif));
  }

  void read_rows(bool wants_colour, const TakeRow& take) override {
    if (read_plain_rows(take) || read_deep_grey_rows(take)) return;
    const int channels = wants_colour && (png_.format & PNG_FORMAT_FLAG_COLOR) != 0 ? 3 : 1;
    png_.format = channels == 3 ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY;
    png_.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    const std::size_t stride = std::size_t(width) * channels;
    std::vector<std::uint8_t> values(stride * height);
    if (!png_image_finish_read(&png_, nullptr, values.data(), 0, nullptr)) throw damaged(file_, png_.message);
    for (int y = 0; y < height; ++y) take(y, &values[y * stride], channels);
  }

 private:
  // Reads a PNG as cameras write them (8 bits a channel, no palette, not interlaced), in less than half of libpng's
  // time. Returns false for any other kind, and for a damaged file.
  bool read_plain_rows(const TakeRow& take) const {
    constexpr std::array kChannelsByColourType{1, 0, 3, 0, 0, 0, 4};
    const std::string_view header = chunks_.header;
    if (header.size() != 13 || header[8] != 8 || header[12] != 0) return false;
    const int channels = kChannelsByColourType.at(header[9]);
    const auto pass_on = [&](std::size_t y, std::uint8_t* row) { take(y, row, channels); };
    return channels > 0 && read_png_rows(chunks_, width, height, channels, pass_on) == PngFault::none;
  }

  // Machine-vision cameras store their 10, 12 or 14 bits in the low ones of 16, which would leave a few grey levels.
  bool read_deep_grey_rows(const TakeRow& take) const {
    const std::string_view header = chunks_.header;
    if (header.size() != 13 || header[8] != 16 || header[9] != 0 || header[12] != 0) return false;
    std::vector<std::uint16_t> values(std::size_t(width) * height);
    const auto keep = [&](std::size_t y, const std::uint8_t* row) {
      for (std::size_t x = 0; x < std::size_t(width); ++x) values[y * width + x] = row[2 * x] << 8 | row[2 * x + 1];
    };
    if (read_png_rows(chunks_, width, height, 2, keep) != PngFault::none) return false;
    const int bits = std::max(8, (int(std::bit_width(std::ranges::max(values))) + 1) / 2 * 2);
    std::vector<std::uint8_t> row(width);
    for (std::size_t y = 0; y < std::size_t(height); ++y) {
      std::ranges::transform(std::span(values).subspan(y * width, width), row.begin(),
                             [&](int value) { return value >> (bits - 8); });
      take(y, row.data(), 1);
    }
    return true;
  }

  std::string bytes_;
  fs::path file_;
  PngChunks chunks_;
  png_image png_{.version = PNG_IMAGE_VERSION};
  std::unique_ptr<png_image, decltype(&png_image_free)> owner_{&png_, png_image_free};
};

}  // namespace

std::unique_ptr<PhotoDecoder> open_png(std::string bytes, const fs::path& file) {
  return std::make_unique<PngDecoder>(std::move(bytes), file);
}

}  // namespace rigfit::photo
