#pragma once

#include <deque>
#include <limits>

#include "core/io/video/ffmpeg.h"

namespace rigfit::ffmpeg {

// One coded frame. They lie in the order of decoding.
struct Sample {
  std::int64_t position = 0;
  int size = 0;
  std::int64_t time = 0;
  bool key = false;
  bool shown = true;         // not so where a video was trimmed without coding it again
  int start = 0;             // the sample that decoding must begin at
  std::int64_t settled = 0;  // the latest time of the samples from that one to this
};

// Passes on those of a run's pictures that lean on no damaged one. A picture may lean on one that is shown later, and
// whose damage is told only then, so it waits for that one.
class SoundPictures {
 public:
  SoundPictures(std::span<const Sample> samples, int start, std::function<void(const AVFrame&)> pass_on)
      : samples_(samples), start_(start), pass_on_(std::move(pass_on)) {}

  void note_damage(int sample);

  // Takes every picture that the decoder gives, in that order. Its time must be its sample's number.
  void add(const AVFrame& picture, bool wanted);
  void finish();

 private:
  void pass_on_until(std::int64_t time);

  std::span<const Sample> samples_;
  int start_;
  std::function<void(const AVFrame&)> pass_on_;
  int first_damaged_ = std::numeric_limits<int>::max();
  std::deque<Frame> waiting_;
};

}  // namespace rigfit::ffmpeg
