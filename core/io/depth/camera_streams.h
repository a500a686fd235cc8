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

  // As those of the session's first camera that has none yet.
  void add_to(Session& session) && {
    session.cameras[session.depth.size()].depth_source = std::move(depth_source);
    session.depth.push_back(std::move(depth));
    session.pictures.push_back(std::move(pictures));
  }
};

}  // namespace rigfit
