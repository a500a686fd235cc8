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
  std::optional<Size> typical_size;  // to assume if that is not given and the image's own size cannot be it
  std::string origin;                // the file, for messages
  std::optional<LensDoubt> doubt;    // where it is only a guess

  // The lens for an image of any size. Throws InputError, naming `image_file`, if they cannot belong together.
  Pinhole fitted_to(Size actual, const std::filesystem::path& image_file) const;

  // Gives a stream of known size its lens. Throws as above.
  void apply_to(PictureStream& stream, const std::filesystem::path& image_file) const;
};

// All that can be said of a camera of unknown kind: about 65 degrees across.
Intrinsics unknown_lens(Intrinsics::Size size);

// Reads a 3x3 matrix or DROID's [fx, cx, fy, cy], and the `width` and `height` of the object that holds it, if any.
Intrinsics read_intrinsics(const JsonInput& matrix, const JsonInput& holder);

}  // namespace rigfit
