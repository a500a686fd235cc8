#pragma once

#include <string>
#include <string_view>

#include "core/io/photo/photo_decoder.h"
#include "rigfit/error.h"

// What the decoders share.
namespace rigfit::photo {

constexpr std::string_view kExifHeader("Exif\0\0", 6);

std::unique_ptr<PhotoDecoder> open_jpeg(std::string bytes, const std::filesystem::path& file);
std::unique_ptr<PhotoDecoder> open_png(std::string bytes, const std::filesystem::path& file);

InputError damaged(const std::filesystem::path& file, const char* cause);

// Takes EXIF data with its header. In a whole JPEG file, libexif would give up at a comment before it.
int orientation_in(std::string_view bytes);

inline const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

}  // namespace rigfit::photo
