#include "core/io/streams/depth_array.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/text.h"
#include "core/io/files.h"
#include "rigfit/error.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;
using Arrays = std::map<std::string, NumpyArray>;

constexpr std::size_t kProbedLines = 32;
constexpr std::size_t kProbedPixels = 4096;

bool is_picture(const NumpyArray& array) {
  constexpr std::size_t kLargestMatrix = 8;  // such as a lens, or a pose for each frame
  return std::ranges::count_if(array.header().shape, [](std::size_t side) { return side > kLargestMatrix; }) >= 2;
}

// The array called depth; or else the only picture with that word in its name; or else the only picture.
const Arrays::value_type& choose_array(const Arrays& arrays, const fs::path& file) {
  const auto rank = [](const Arrays::value_type& entry) {
    const std::string name = lower_case(entry.first);
    if (name.empty() || name == "depth" || name == "depths") return 3;
    if (!is_picture(entry.second)) return 0;
    return name.find("depth") != name.npos ? 2 : 1;
  };
  const auto best = std::ranges::max_element(arrays, {}, rank);
  if (best != arrays.end() && std::ranges::count(arrays, rank(*best), rank) == 1) return *best;
  throw InputError(file,
                   fmt::format("has no array that is clearly the depth, among [{:.200}]",
                               fmt::to_string(fmt::join(std::views::keys(arrays), ", "))),
                   "Save it as numpy.savez(file, depth=...)");
}

NumpyArray depth_among(const Arrays& arrays, const fs::path& file) {
  const auto& [name, array] = choose_array(arrays, file);
  if (lower_case(name).starts_with("disp")) {
    throw InputError(file, fmt::format("holds \"{}\", which is disparity", name),
                     "Save depth, which is fx * baseline / disparity", ErrorCode::wrong_unit);
  }
  const std::string& type = array.header().type;
  if (!array.has_numbers() || type.ends_with('1')) {
    throw InputError(file, fmt::format("has elements of the type \"{}\", which cannot hold depth", type),
                     "Save it as uint16 millimetres or float metres", ErrorCode::unsupported);
  }
  return array;
}

bool is_depth(float value) { return value > 0 && std::isfinite(value); }

}  // namespace

bool is_array_file(const fs::path& file) { return extension_of(file) == ".npy" || extension_of(file) == ".npz"; }

DepthArray::DepthArray(const fs::path& file)
    : arrays_(open_numpy_file(file)),
      depth_(depth_among(arrays_, file)),
      shape_(stack_shape(depth_.header().shape, file)) {}

template <class Number>
std::vector<Number> DepthArray::pixels_of(std::size_t frame) const {
  if (!depth_.header().fortran_order) return depth_.read<Number>(frame * shape_.pixels(), shape_.pixels());
  return row_by_row(depth_.read<Number>(frame, shape_.pixels(), shape_.frames), shape_.height);
}

DepthImage DepthArray::read(std::size_t frame, double unit) const {
  DepthImage image{.width = shape_.width, .height = shape_.height, .metres_per_unit = unit};
  if (depth_.header().type == "u2") {
    image.values = pixels_of<std::uint16_t>(frame);
  } else {
    set_depth_values(image, pixels_of<float>(frame), !depth_.header().type.starts_with('f'), unit);
  }
  return image;
}

std::vector<bool> DepthArray::filled_frames() const {
  std::vector<bool> filled(shape_.frames);
  if (depth_.header().fortran_order) {
    // Here a pixel's values in all frames lie together.
    for (std::size_t pixel = 0; pixel < shape_.pixels(); pixel += (shape_.pixels() / kProbedPixels) | 1) {
      for (std::size_t frame = 0; const float value : depth_.read<float>(pixel * shape_.frames, shape_.frames)) {
        filled[frame] = filled[frame] || is_depth(value);
        ++frame;
      }
    }
  } else {
    for (std::size_t frame = 0; frame < shape_.frames; ++frame) {
      for (std::size_t y = 0; y < std::size_t(shape_.height) && !filled[frame]; y += shape_.height / kProbedLines + 1) {
        const std::size_t first = frame * shape_.pixels() + y * shape_.width;
        filled[frame] = std::ranges::any_of(depth_.read<float>(first, shape_.width), is_depth);
      }
    }
  }
  depth_.read<float>(depth_.header().count - 1, 1);  // the end of a compressed array checks its checksum
  return filled;
}

std::optional<std::vector<double>> DepthArray::labels(const std::vector<std::string>& names) const {
  for (const auto& [name, array] : arrays_) {
    if (std::ranges::count(names, lower_case(name)) == 0) continue;
    if (array.has_numbers() && array.header().count == shape_.frames) return array.read<double>(0, shape_.frames);
    throw InputError(array.file(), fmt::format("has {} frames, but \"{}\" has no number for each", shape_.frames, name),
                     "Save them together again", ErrorCode::mismatch);
  }
  return std::nullopt;
}

}  // namespace rigfit
