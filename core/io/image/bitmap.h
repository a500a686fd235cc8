#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rigfit {

struct Bitmap {
  int width = 0;
  int height = 0;
  int channels = 1;                  // grey, or 3 for red, green and blue
  std::vector<std::uint8_t> pixels;  // row by row
};

// Averages squares of `factor` pixels a side. What is left over at the right and the bottom is cut off.
Bitmap shrunk(const Bitmap& bitmap, int factor);

std::string encode_jpeg(const Bitmap& bitmap, int quality);
std::string encode_png(const Bitmap& bitmap);

}  // namespace rigfit
