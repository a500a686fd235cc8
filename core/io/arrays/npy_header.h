#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rigfit {

// What stands before the data of a NumPy .npy file.
struct NpyHeader {
  std::string type;  // without its byte order, such as u2 or f4; empty for records
  bool big_endian = false;
  bool fortran_order = false;
  std::vector<std::size_t> shape;
  std::size_t count = 1;  // of elements; below 2^48
  std::size_t data_offset = 0;
};

// NumPy's own headers take 128 bytes.
constexpr std::size_t kMaxNpyHeaderBytes = 4096;

// From a file's first bytes, up to kMaxNpyHeaderBytes of them. None unless they hold a whole header.
std::optional<NpyHeader> parse_npy_header(std::string_view bytes);

}  // namespace rigfit
