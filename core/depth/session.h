#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/depth/grey_image.h"
#include "core/depth/picture_stream.h"
#include "core/geometry/pinhole.h"
#include "core/robot/motion.h"

namespace rigfit {

// No pose of a rig lies further from its frame than this many metres; one that seems to is in millimetres.
constexpr double kMaxReach = 50;

enum class Mount { base, ee };

struct Camera {
  std::string name;
  std::string serial;  // empty where the rig gives none
  Mount mount = Mount::base;
  std::optional<Pose> start;     // the stored mount_from_camera
  bool stored_as_zeros = false;  // which is why it has no start
  std::string depth_source;      // the kind of file that its depth comes from; empty if it has none

  // The key of its pose in result and truth files.
  std::string pose_key() const { return (mount == Mount::base ? "T_base_" : "T_ee_") + name; }
};

struct DepthImage {
  int width = 0;
  int height = 0;
  std::vector<std::uint16_t> values;  // row by row; 0 is no depth
  double metres_per_unit = 0.001;
  Pinhole lens;    // for this size
  int shrunk = 1;  // where we computed the depth: the pixels of the camera's picture across each of these
};

// One camera's depth, which is decoded only on request.
struct DepthStream {
  std::map<int, double> exposures;            // for each frame with depth, seconds from the frame's time to its stamp
  std::function<DepthImage(int frame)> read;  // may be called from several threads; throws InputError
  std::string label;                          // what to call the stream in messages

  // Only videos have these two.
  std::function<void(int frame)> expect;  // announces a read, so that one pass through the video can serve several
  std::vector<int> key_frames;            // in order; they decode quickest, and have the most detail
};

// A recording of any rig.
struct Session {
  std::string uuid;
  Motion motion;
  std::vector<Camera> cameras;
  std::vector<DepthStream> depth;       // one for each camera
  std::vector<PictureStream> pictures;  // one for each camera, or none at all

  // Null for a camera that has none.
  const PictureStream* pictures_of(std::size_t camera) const {
    return camera < pictures.size() && !pictures[camera].exposures.empty() ? &pictures[camera] : nullptr;
  }
};

}  // namespace rigfit
