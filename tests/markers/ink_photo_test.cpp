#include <catch2/catch_test_macros.hpp>
#include <cstdio>

// It needs <cstdio>.
// clang-format off
#include <jpeglib.h>
// clang-format on

#include "core/io/markers/photo_file.h"
#include "tests/support/scratch_folder.h"

namespace rigfit::markers {
namespace {

constexpr int kSide = 128;

// All of one colour, stored as Adobe's programs do: 255 is no ink.
void write_ink_jpeg(const std::filesystem::path& file, J_COLOR_SPACE space, const std::array<JSAMPLE, 4>& stored) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors)};
  jpeg_create_compress(&jpeg);
  std::FILE* stream = std::fopen(file.c_str(), "wb");
  jpeg_stdio_dest(&jpeg, stream);
  jpeg.image_width = jpeg.image_height = kSide;
  jpeg.input_components = 4;
  jpeg.in_color_space = JCS_CMYK;
  jpeg_set_defaults(&jpeg);
  jpeg_set_colorspace(&jpeg, space);
  jpeg_start_compress(&jpeg, TRUE);
  std::vector<std::array<JSAMPLE, 4>> pixels(kSide, stored);
  for (JSAMPROW row = pixels[0].data(); jpeg.next_scanline < kSide;) jpeg_write_scanlines(&jpeg, &row, 1);
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::fclose(stream);
}

TEST_CASE("a CMYK JPEG gives the grey that its inks leave") {
  const test::ScratchFolder folder;
  for (const J_COLOR_SPACE space : {JCS_CMYK, JCS_YCCK}) {
    const auto grey_of = [&](const std::array<JSAMPLE, 4>& stored) {
      write_ink_jpeg(folder / "photo.jpg", space, stored);
      return int(read_photo(folder / "photo.jpg").picture.pixels.back());
    };
    CHECK(std::abs(grey_of({255, 255, 255, 255}) - 255) <= 2);
    CHECK(std::abs(grey_of({255, 255, 255, 60}) - 60) <= 2);
    CHECK(std::abs(grey_of({0, 255, 255, 128}) - 0.701 * 128) <= 2);  // cyan takes away red's share
  }
}

}  // namespace
}  // namespace rigfit::markers
