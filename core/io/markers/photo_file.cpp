#include "core/io/markers/photo_file.h"

#include <fmt/format.h>
#include <libexif/exif-data.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <memory>
#include <opencv2/imgproc.hpp>

// These need <cstdio>, and the second needs the first.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "core/base/error.h"
#include "core/io/files.h"
#include "core/io/image/bitmap.h"
#include "core/io/png_rows.h"

namespace rigfit::markers {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxFileBytes = 512 << 20;
constexpr int kJpegQuality = 88;
constexpr int kMaxJpegScans = 500;
constexpr std::string_view kExifHeader("Exif\0\0", 6);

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

// Takes EXIF data with its header. In a whole JPEG file, libexif would give up at a comment before it.
int orientation_in(std::string_view bytes) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(bytes_of(bytes), unsigned(bytes.size())), exif_data_unref);
  const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (!entry || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

const fs::path& file_of(j_common_ptr jpeg) { return *static_cast<const fs::path*>(jpeg->client_data); }

[[noreturn]] void refuse_jpeg(j_common_ptr jpeg) {
  if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
  std::array<char, JMSG_LENGTH_MAX> message{};
  jpeg->err->format_message(jpeg, message.data());
  throw damaged(file_of(jpeg), message.data());
}

// Webcams pad their frames, and phones fill in headers loosely. Every other warning means lost or shifted pixels.
void judge_jpeg_message(j_common_ptr jpeg, int level) {
  constexpr std::array kHarmless{JWRN_EXTRANEOUS_DATA, JWRN_JFIF_MAJOR, JWRN_ADOBE_XFORM, JWRN_NOT_SEQUENTIAL};
  if (level < 0 && std::ranges::count(kHarmless, J_MESSAGE_CODE(jpeg->err->msg_code)) == 0) refuse_jpeg(jpeg);
}

void limit_jpeg_scans(j_common_ptr jpeg) {
  if (reinterpret_cast<j_decompress_ptr>(jpeg)->input_scan_number <= kMaxJpegScans) return;
  throw damaged(file_of(jpeg), fmt::format("it has more than {} scans", kMaxJpegScans).c_str());
}

// Not through TurboJPEG, which tells only the first warning, and calls an error a warning if it follows one.
Photo decode_jpeg(std::string_view bytes, fs::path file) {
  jpeg_error_mgr errors{};
  jpeg_progress_mgr progress{.progress_monitor = limit_jpeg_scans};
  jpeg_decompress_struct jpeg{.err = jpeg_std_error(&errors), .client_data = &file};
  errors.error_exit = refuse_jpeg;
  errors.emit_message = judge_jpeg_message;
  const std::unique_ptr<jpeg_decompress_struct, decltype(&jpeg_destroy_decompress)> owner(&jpeg,
                                                                                          jpeg_destroy_decompress);
  jpeg_create_decompress(&jpeg);
  jpeg.progress = &progress;
  jpeg_mem_src(&jpeg, bytes_of(bytes), bytes.size());
  jpeg_save_markers(&jpeg, JPEG_APP0 + 1, 0xFFFF);
  jpeg_read_header(&jpeg, TRUE);
  Photo photo{blank_picture(file, jpeg.image_width, jpeg.image_height)};
  for (const jpeg_marker_struct* marker = jpeg.marker_list; marker; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (!data.starts_with(kExifHeader)) continue;
    photo.orientation = orientation_in(data);
    break;
  }
  jpeg.out_color_space = JCS_GRAYSCALE;
  jpeg_start_decompress(&jpeg);
  while (jpeg.output_scanline < jpeg.output_height) {
    JSAMPROW row = &photo.picture.pixels[std::size_t(jpeg.output_scanline) * jpeg.output_width];
    jpeg_read_scanlines(&jpeg, &row, 1);
  }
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
  Photo photo{blank_picture(file, png.width, png.height), orientation_in(std::string(kExifHeader).append(chunks.exif))};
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
