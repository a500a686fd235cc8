#pragma once

#include <filesystem>

#include "core/depth/result.h"

namespace rigfit {

// Writes a session of the DROID rig as an episode's folder, with its truth.json. The folder must be new or empty.
// Given `stereo_pair`, it writes videos of those pictures in place of the depth.
void write_droid_session(const std::filesystem::path& folder, const Session& session, const Calibration& truth,
                         const std::function<GreyImage(int camera, int row)>& stereo_pair = {});

}  // namespace rigfit
