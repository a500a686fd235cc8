#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "core/io/depth/droid_trajectory.h"

namespace rigfit {

using FrameOfRow = std::map<int, std::size_t>;

// Finds the rows of a trajectory that the frames in a camera's stack belong to. Throws InputError where it is unclear.
class FrameRows {
 public:
  FrameRows(std::filesystem::path stack_file, std::size_t frames, std::filesystem::path trajectory_file,
            const DroidTrajectory::Camera& camera);

  FrameOfRow in_order() const;
  FrameOfRow by_numbers(const std::vector<double>& rows) const;
  FrameOfRow by_stamps(const std::vector<double>& milliseconds) const;

 private:
  bool has_every_row() const;

  std::filesystem::path file_;
  std::size_t frames_;
  std::filesystem::path trajectory_file_;
  std::string serial_;
  std::size_t rows_;
};

}  // namespace rigfit
