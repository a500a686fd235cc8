#pragma once

#include "core/io/depth/camera_streams.h"
#include "core/io/depth/read_options.h"
#include "core/io/depth/still_pictures.h"
#include "core/io/json_input.h"

namespace rigfit {

// The files that the frames of a session.json name for one camera.
struct RigCameraFiles {
  FileOfFrame depth, pictures, right_pictures;
};

// `input` is the camera's entry in a session.json that has this many frames.
CameraStreams read_rig_camera(const JsonInput& input, Mount mount, int frames, RigCameraFiles files,
                              const ReadOptions& options);

// The file that a value names, from the folder of its own.
std::filesystem::path path_in(const JsonInput& name);

}  // namespace rigfit
