#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/depth/session.h"
#include "core/io/json_input.h"

namespace rigfit {

// A lens as a file gives it.
struct Intrinsics {
  struct Size {
    int width = 0;
    int height = 0;
  };

  Pinhole lens;
  std::optional<Size> size;          // of the picture that the lens was given for
  std::optional<Size> typical_size;  // to assume if that is not given and the depth's own size cannot be it
  std::string origin;                // the file, for messages

  // The lens for a depth image of any size. Throws InputError, naming `image_file`, if they cannot belong together.
  Pinhole fitted_to(const DepthImage& image, const std::filesystem::path& image_file) const;
};

// Reads a 3x3 matrix or DROID's [fx, cx, fy, cy], and the `width` and `height` of the object that holds it, if any.
Intrinsics read_intrinsics(const JsonInput& matrix, const JsonInput& holder);

}  // namespace rigfit
