#pragma once

#include <filesystem>

#include "core/depth/picture_stream.h"
#include "core/io/input_log.h"

namespace rigfit {

using FileOfFrame = std::map<int, std::filesystem::path>;

// JPEG or PNG files of one size, without a lens. `left` has some, and `right` has the same frames or none. Throws
// InputError.
PictureStream pictures_in_files(FileOfFrame left, FileOfFrame right, std::shared_ptr<InputLog> files);

}  // namespace rigfit
