#pragma once

#include "core/io/arrays/numpy_array.h"
#include "core/io/streams/depth_values.h"

namespace rigfit {

// The depth in a .npy or .npz file: one frame, or a stack with the frames along its first axis.
class DepthArray {
 public:
  // Throws InputError unless the file has an array that can hold depth.
  explicit DepthArray(const std::filesystem::path& file);

  std::size_t frames() const { return shape_.frames; }

  // The frame without its lens. `unit` is the metres in a step of integer depth. Thread-safe.
  DepthImage read(std::size_t frame, double unit) const;

  // For each frame, whether lines across it find any depth. Stacks are padded with frames that have none.
  std::vector<bool> filled_frames() const;

  // The archive's array of one of these names, if it has a number for each frame.
  std::optional<std::vector<double>> labels(const std::vector<std::string>& names) const;

 private:
  template <class Number>
  std::vector<Number> pixels_of(std::size_t frame) const;

  std::map<std::string, NumpyArray> arrays_;
  NumpyArray depth_;
  StackShape shape_;
};

bool is_array_file(const std::filesystem::path& file);

}  // namespace rigfit
