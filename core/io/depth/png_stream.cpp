#include "core/io/depth/png_stream.h"

#include "core/io/depth/depth_png.h"

namespace rigfit {

std::function<DepthImage(int frame)> png_reader(std::map<int, std::filesystem::path> files, Intrinsics intrinsics,
                                                double metres_per_unit) {
  return [files = std::move(files), intrinsics = std::move(intrinsics), metres_per_unit](int frame) {
    DepthImage image = read_depth_png(files.at(frame));
    image.lens = intrinsics.fitted_to(image, files.at(frame));
    image.metres_per_unit = metres_per_unit;
    return image;
  };
}

}  // namespace rigfit
