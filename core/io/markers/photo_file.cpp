#include "core/io/markers/photo_file.h"

#include <fmt/format.h>
#include <libexif/exif-data.h>
#include <png.h>
#include <turbojpeg.h>

#include <array>
#include <cstring>
#include <memory>
#include <opencv2/imgproc.hpp>

#include "core/base/error.h"
#include "core/io/files.h"
#include "core/io/image/bitmap.h"
#include "core/io/png_rows.h"

namespace rigfit::markers {
namespace {

namespace fs = std::filesystem;
using JpegCodec = std::unique_ptr<void, decltype(&tj3Destroy)>;

constexpr std::size_t kMaxFileBytes = 512 << 20;
constexpr int kJpegQuality = 88;
constexpr int kMaxJpegScans = 500;

const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

InputError damaged(const fs::path& file, const char* cause) {
  return {file, fmt::format("is not a readable PNG or JPEG photo ({})", cause), "Copy or export it again"};
}

Picture blank_picture(const fs::path& file, std::int64_t width, std::int64_t height) {
  if (std::min(width, height) < kMinPhotoSide || std::max(width, height) > kMaxPhotoSide ||
      width * height > kMaxPhotoPixels) {
    throw InputError(file, fmt::format("is {}x{} pixels", width, height),
                     fmt::format("Give photos of {} to {} pixels a side and at most {} megapixels", kMinPhotoSide,
                                 kMaxPhotoSide, kMaxPhotoPixels / 1'000'000));
  }
  return {int(width), int(height), std::vector<std::uint8_t>(width * height)};
}

// Takes a JPEG file, or EXIF data with its header.
int orientation_in(std::string_view bytes) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(bytes_of(bytes), unsigned(bytes.size())), exif_data_unref);
  const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (!entry || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

Photo decode_jpeg(std::string_view bytes, const fs::path& file) {
  const JpegCodec codec(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  // Webcams pad their frames in ways that only draw a warning. A file that is cut short draws one too.
  const auto check = [&](int status) {
    const std::string_view message = tj3GetErrorStr(codec.get());
    if (status == 0 || (tj3GetErrorCode(codec.get()) == TJERR_WARNING && message.find("remature end") == message.npos))
      return;
    throw damaged(file, tj3GetErrorStr(codec.get()));
  };
  check(tj3Set(codec.get(), TJPARAM_SCANLIMIT, kMaxJpegScans));
  check(tj3DecompressHeader(codec.get(), bytes_of(bytes), bytes.size()));
  Photo photo{blank_picture(file, tj3Get(codec.get(), TJPARAM_JPEGWIDTH), tj3Get(codec.get(), TJPARAM_JPEGHEIGHT)),
              orientation_in(bytes)};
  check(tj3Decompress8(codec.get(), bytes_of(bytes), bytes.size(), photo.picture.pixels.data(), 0, TJPF_GRAY));
  return photo;
}

// Fills the picture from a PNG as cameras write them (8 bits a channel, no palette, not interlaced), in less than half
// of libpng's time. Returns false for any other kind, and for a damaged file.
bool decode_plain_png(const PngChunks& chunks, Picture& picture) {
  constexpr std::array kChannelsByColourType{1, 0, 3, 0, 0, 0, 4};
  const std::string_view header = chunks.header;
  if (header.size() != 13 || header[8] != 8 || header[12] != 0) return false;
  const int channels = kChannelsByColourType.at(header[9]);
  const auto store = [&](std::size_t y, std::uint8_t* row) {
    const cv::Mat grey(1, picture.width, CV_8U, &picture.pixels[y * picture.width]);
    if (channels == 1) std::memcpy(grey.data, row, picture.width);
    if (channels > 1) cv::cvtColor(cv::Mat(1, picture.width, CV_8UC(channels), row), grey, cv::COLOR_RGB2GRAY);
  };
  return channels > 0 && read_png_rows(chunks, picture.width, picture.height, channels, store) == PngFault::none;
}

Photo decode_png(std::string_view bytes, const fs::path& file) {
  png_image png{.version = PNG_IMAGE_VERSION};
  const std::unique_ptr<png_image, decltype(&png_image_free)> owner(&png, png_image_free);
  if (!png_image_begin_read_from_memory(&png, bytes.data(), bytes.size())) throw damaged(file, png.message);
  const PngChunks chunks = split_png(bytes);
  Photo photo{blank_picture(file, png.width, png.height),
              orientation_in(std::string("Exif\0\0", 6).append(chunks.exif))};
  if (decode_plain_png(chunks, photo.picture)) return photo;
  png.format = PNG_FORMAT_GRAY;
  png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  if (!png_image_finish_read(&png, nullptr, photo.picture.pixels.data(), 0, nullptr)) throw damaged(file, png.message);
  return photo;
}

}  // namespace

Photo read_photo(const fs::path& file) {
  const std::string bytes = read_file(file, kMaxFileBytes);
  if (bytes.empty()) throw damaged(file, "it is empty");
  return bytes.starts_with("\x89PNG") ? decode_png(bytes, file) : decode_jpeg(bytes, file);
}

void write_photo(const fs::path& file, const Picture& picture) {
  const Bitmap bitmap{picture.width, picture.height, 1, picture.pixels};
  write_file_atomically(file, extension_of(file) == ".png" ? encode_png(bitmap) : encode_jpeg(bitmap, kJpegQuality));
}

Picture upright(Photo photo) {
  Picture& picture = photo.picture;
  const auto matrix_of = [](Picture& of) { return cv::Mat(of.height, of.width, CV_8U, of.pixels.data()); };
  if (swaps_sides(photo.orientation)) {
    Picture transposed{picture.height, picture.width, picture.pixels};
    cv::transpose(matrix_of(picture), matrix_of(transposed));
    picture = std::move(transposed);
  }
  // Within each group of four tags: as it is, flipped left to right, both ways, and top to bottom.
  if (const int flip = (photo.orientation - 1) % 4; flip > 0) {
    cv::flip(matrix_of(picture), matrix_of(picture), std::array{1, -1, 0}[flip - 1]);
  }
  return std::move(picture);
}

}  // namespace rigfit::markers
