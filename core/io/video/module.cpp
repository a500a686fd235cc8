#include "core/io/video/ffmpeg.h"

extern "C" const rigfit::VideoModule* rigfit_module() {
  static const rigfit::VideoModule module = [] {
    av_log_set_level(AV_LOG_QUIET);
    return rigfit::VideoModule{rigfit::ffmpeg::open_mp4, rigfit::ffmpeg::encode_mp4};
  }();
  return &module;
}
