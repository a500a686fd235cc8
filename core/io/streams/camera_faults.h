#pragma once

#include <map>
#include <mutex>
#include <string>

#include "rigfit/error.h"

namespace rigfit {

struct Calibration;

// A gap in the download that concerns one camera, and that its user may have no way to fill: no intrinsics, or a
// damaged video. It costs that camera, and the episode only if no other is left.
class CameraError : public InputError {
 public:
  using InputError::InputError;
  explicit CameraError(const InputError& error) : InputError(error) {}
};

// What was wrong with each camera's files, which solvers cannot know. Any number of threads may add to it.
class CameraFaults {
 public:
  // `camera` is its serial, or its name if it has none. Only its first fault is kept: returns whether this is that one.
  bool add(const std::string& camera, const std::string& fault);

  // Makes a fault the `reason` of a camera that it left with no frames, and adds it to that of any other.
  void explain(Calibration& calibration) const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::string> faults_;
};

}  // namespace rigfit
