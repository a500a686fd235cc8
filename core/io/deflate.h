#pragma once

#include <libdeflate.h>

#include <memory>
#include <string_view>

namespace rigfit {

// Unpacks a stream that should give exactly `size` bytes. `form` is libdeflate_zlib_decompress or its raw twin.
inline libdeflate_result unpack_whole(decltype(&libdeflate_zlib_decompress) form, std::string_view packed, void* out,
                                      std::size_t size) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  return form(inflater.get(), packed.data(), packed.size(), out, size, nullptr);
}

}  // namespace rigfit
