#pragma once

#include "core/depth/session.h"
#include "core/io/read_context.h"
#include "core/io/streams/frame_of_row.h"
#include "core/io/video_frames.h"

namespace rigfit {

// A camera's video, and the rows of its session that the frames belong to.
struct CameraVideo {
  std::filesystem::path file;
  std::shared_ptr<VideoFrames> frames;
  FrameOfRow frame_of_row;  // rising
  bool is_pair = false;     // side by side
  std::function<void(const std::string& fault)> report;

  // Says that frames were left out.
  void report_damage() const;
};

// For `CameraVideo::report`: keeps a camera's first fault for its result, and warns of it.
std::function<void(const std::string& fault)> fault_reporter(const std::string& camera, const ReadContext& context);

// Frame n for row n; none if the two counts are too far apart to belong together.
std::optional<FrameOfRow> frames_in_order(int frames, int rows);

// Without a lens. `delays` has each row's seconds to its stamp, or is empty if all are 0.
PictureStream pictures_in(const CameraVideo& video, const std::vector<double>& delays);

}  // namespace rigfit
