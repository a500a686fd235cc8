#include "core/io/video/sound_pictures.h"

#include <algorithm>

namespace rigfit::ffmpeg {

// What is shown before the key frame belongs to the run before, and cannot be whole here.
void SoundPictures::note_damage(int sample) {
  if (samples_[sample].time >= samples_[start_].time) first_damaged_ = std::min(first_damaged_, sample);
}

void SoundPictures::add(const AVFrame& picture, bool wanted) {
  if (picture.decode_error_flags != 0) note_damage(int(picture.pts));
  if (wanted) waiting_.emplace_back(allocated(av_frame_clone(&picture)));
  pass_on_until(samples_[picture.pts].time);
}

void SoundPictures::finish() { pass_on_until(std::numeric_limits<std::int64_t>::max()); }

void SoundPictures::pass_on_until(std::int64_t time) {
  constexpr std::size_t kMaxWaiting = 16;  // no coding reorders more, whatever a file's times say
  for (; !waiting_.empty(); waiting_.pop_front()) {
    const AVFrame& picture = *waiting_.front();
    if (samples_[picture.pts].settled > time && waiting_.size() <= kMaxWaiting) return;
    if (picture.pts < first_damaged_) pass_on_(picture);
  }
}

}  // namespace rigfit::ffmpeg
