#pragma once

#include <png.h>

#include <cstdio>
#include <filesystem>

#include "core/depth/session.h"

namespace rigfit::test {

struct PngOptions {
  int filter = PNG_ALL_FILTERS;
  int bits = 16;
  int interlace = PNG_INTERLACE_NONE;
};

inline void write_with_libpng(const std::filesystem::path& file, const DepthImage& image, PngOptions options = {}) {
  std::FILE* stream = std::fopen(file.c_str(), "wb");
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  png_init_io(png, stream);
  png_set_IHDR(png, info, image.width, image.height, options.bits, PNG_COLOR_TYPE_GRAY, options.interlace,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_filter(png, 0, options.filter);
  png_write_info(png, info);
  png_set_swap(png);
  for (int pass = png_set_interlace_handling(png); pass > 0; --pass) {
    for (int y = 0; y < image.height; ++y)
      png_write_row(png, reinterpret_cast<png_const_bytep>(&image.values[y * image.width]));
  }
  png_write_end(png, nullptr);
  png_destroy_write_struct(&png, &info);
  std::fclose(stream);
}

}  // namespace rigfit::test
