#pragma once

#include <string>

#include "core/depth/session.h"

namespace rigfit {

// All that one camera recorded. Either stream may have no exposures.
struct CameraStreams {
  DepthStream depth;
  std::string depth_source;  // for the result: png, npy, stereo, ...
  PictureStream pictures;

  bool is_empty() const { return depth.exposures.empty() && pictures.exposures.empty(); }

  // As those of the session's first camera that has none yet. All its cameras must have been listed.
  void add_to(Session& session) && {
    session.cameras[session.depth.size()].depth_source = std::move(depth_source);
    if (pictures.read) {
      session.pictures.resize(session.cameras.size());
      session.pictures[session.depth.size()] = std::move(pictures);
    }
    session.depth.push_back(std::move(depth));
  }
};

}  // namespace rigfit
