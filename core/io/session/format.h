#pragma once

#include "core/io/session/camera.h"

namespace rigfit {

// Reads the content of a session.json. Each camera's frames are `given`, or else the files that it names.
Session read_rig_session(const JsonInput& root, const ReadContext& context = {},
                         std::vector<RigCameraFrames> given = {});

}  // namespace rigfit
