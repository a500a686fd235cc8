#pragma once

#include <filesystem>
#include <vector>

#include "core/io/droid/trajectory.h"
#include "core/io/streams/frame_of_row.h"

namespace rigfit {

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
