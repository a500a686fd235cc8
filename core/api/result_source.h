#pragma once

#include <mutex>

#include "core/depth/result.h"
#include "rigfit/result.h"

namespace rigfit {

struct Result::Source {
  // Opens it on first use, if it is from a file.
  const Session& opened();

  Calibration calibration;
  std::optional<Session> session;
  std::filesystem::path file;  // the calib_ba.json, where there is no session yet
  std::mutex mutex;
};

}  // namespace rigfit
