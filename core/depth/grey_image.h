#pragma once

#include <cstdint>
#include <vector>

namespace rigfit {

struct GreyImage {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> values;  // row by row
};

}  // namespace rigfit
