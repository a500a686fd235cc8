#pragma once

#include <cstdint>
#include <vector>

namespace rigfit::markers {

// Grey levels, row after row.
struct Picture {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;
};

}  // namespace rigfit::markers
