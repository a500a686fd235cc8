#pragma once

#include <filesystem>

#include "core/io/photo/photo_decoder.h"
#include "core/markers/picture.h"

namespace rigfit::markers {

struct Photo {
  Picture picture;      // as stored
  int orientation = 1;  // its EXIF tag
};

// A PNG or JPEG file, whatever its name says.
Photo read_photo(const std::filesystem::path& file);

// JPEG or PNG, by the file's extension.
void write_photo(const std::filesystem::path& file, const Picture& picture);

// As a viewer would show it.
Picture upright(Photo photo);

}  // namespace rigfit::markers
