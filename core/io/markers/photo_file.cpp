#include "core/io/markers/photo_file.h"

#include <array>
#include <cstring>
#include <opencv2/imgproc.hpp>

#include "core/io/files.h"
#include "core/io/image/bitmap.h"

namespace rigfit::markers {
namespace {

namespace fs = std::filesystem;

constexpr int kJpegQuality = 88;

}  // namespace

Photo read_photo(const fs::path& file) {
  const std::unique_ptr<PhotoDecoder> decoder = open_photo(file, {kMinPhotoSide, kMaxPhotoSide, kMaxPhotoPixels});
  const int width = decoder->width;
  Picture picture{width, decoder->height, std::vector<std::uint8_t>(std::size_t(width) * decoder->height)};
  decoder->read_rows(/*wants_colour=*/false, [&](std::size_t y, std::uint8_t* row, int channels) {
    const cv::Mat grey(1, width, CV_8U, &picture.pixels[y * width]);
    if (channels == 1) std::memcpy(grey.data, row, width);
    if (channels > 1) cv::cvtColor(cv::Mat(1, width, CV_8UC(channels), row), grey, cv::COLOR_RGB2GRAY);
  });
  return {std::move(picture), decoder->orientation};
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
