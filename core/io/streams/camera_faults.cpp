#include "core/io/streams/camera_faults.h"

#include "core/depth/result.h"
#include "core/io/droid/release_file.h"

namespace rigfit {

bool CameraFaults::add(const std::string& camera, const std::string& fault) {
  const std::scoped_lock lock(mutex_);
  return faults_.emplace(camera, fault).second;
}

void CameraFaults::explain(Calibration& calibration) const {
  const std::scoped_lock lock(mutex_);
  for (CameraResult& result : calibration.cameras) {
    const auto fault = faults_.find(release_key(result.camera));
    if (fault == faults_.end()) continue;
    result.reason = result.frames.empty() ? fault->second : result.reason + "; " + fault->second;
  }
}

}  // namespace rigfit
