#include "core/io/droid/frame_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "rigfit/error.h"

namespace rigfit {
namespace {

constexpr std::size_t kMaxFramesPerRow = 8;  // a video at 60 Hz has four
constexpr double kMaxMismatch = 8;           // milliseconds; the camera takes a frame every 17

struct Match {
  FrameOfRow frames;
  double score = 0;  // one for each stamp that is met exactly, and less for a near one
};

Match match_to_clock(const std::vector<double>& stamps, const std::vector<double>& clock) {
  std::map<double, std::size_t> frame_at;
  for (std::size_t frame = 0; frame < stamps.size(); ++frame) {
    if (std::isfinite(stamps[frame])) frame_at.emplace(stamps[frame], frame);
  }
  Match match;
  for (std::size_t row = 0; row < clock.size(); ++row) {
    const auto near = frame_at.lower_bound(clock[row] - kMaxMismatch);
    if (near == frame_at.end() || near->first > clock[row] + kMaxMismatch) continue;
    match.frames[int(row)] = near->second;
    match.score += 1 - std::abs(near->first - clock[row]) / (2 * kMaxMismatch);
  }
  return match;
}

}  // namespace

FrameRows::FrameRows(std::filesystem::path stack_file, std::size_t frames, std::filesystem::path trajectory_file,
                     const DroidTrajectory::Camera& camera)
    : file_(std::move(stack_file)),
      frames_(frames),
      trajectory_file_(std::move(trajectory_file)),
      serial_(camera.serial),
      rows_(camera.delays.size()) {
  if (frames_ > kMaxFramesPerRow * rows_) {
    throw InputError(file_, fmt::format("has {} frames, but the trajectory has only {} rows", frames_, rows_),
                     "Check that it belongs to this episode, and has the shape (frames, height, width)",
                     ErrorCode::mismatch);
  }
}

// The last row has no frame in the videos.
bool FrameRows::has_every_row() const { return frames_ == rows_ || frames_ + 1 == rows_; }

FrameOfRow FrameRows::in_order() const {
  if (!has_every_row()) {
    throw InputError(
        file_,
        fmt::format("has {} frames for the trajectory's {} rows, and does not say which are whose", frames_, rows_),
        "Save a frame for every row as (frames, height, width), or save the row numbers too, as "
        "numpy.savez(file, depth=..., rows=...)");
  }
  FrameOfRow frames;
  for (std::size_t row = 0; row < frames_; ++row) frames[int(row)] = row;
  return frames;
}

FrameOfRow FrameRows::by_numbers(const std::vector<double>& rows) const {
  FrameOfRow frames;
  for (const double row : rows) {
    if (row >= 0 && row < double(rows_) && row == std::floor(row) && frames.emplace(int(row), frames.size()).second)
      continue;
    throw InputError(file_, fmt::format("names row {}, which is repeated or not among the trajectory's {}", row, rows_),
                     "Give each frame's row of trajectory.h5, counting from 0", ErrorCode::mismatch);
  }
  return frames;
}

// The clocks of a row differ by more than half the time between rows, so the nearest stamp on the wrong one would be
// the next row's.
FrameOfRow FrameRows::by_stamps(const std::vector<double>& milliseconds) const {
  constexpr double kRowOrTwo = 150;
  constexpr double kTenYears = 3e11;
  if (milliseconds.size() != frames_) {
    throw InputError(file_, fmt::format("has {} frames, but {} timestamps", frames_, milliseconds.size()),
                     "Copy it again", ErrorCode::mismatch);
  }
  const std::vector<std::vector<double>> clocks = read_droid_clocks(trajectory_file_, serial_);
  Match best;
  for (const std::vector<double>& clock : clocks) {
    Match match = match_to_clock(milliseconds, clock);
    if (match.score > best.score) best = std::move(match);
  }
  // By chance a quarter would match.
  if (10 * best.frames.size() >= 9 * std::min(frames_, rows_)) return best.frames;
  const double apart = std::abs(milliseconds.front() - clocks.front().front());
  if (has_every_row() && (apart < kRowOrTwo || apart > kTenYears)) return in_order();
  throw InputError(file_,
                   fmt::format("has timestamps for camera {} that are not those of {} (they start {:.3f} s apart)",
                               serial_, trajectory_file_.string(), apart / 1000),
                   "Check that it belongs to this episode, and that the timestamps are the camera's, in milliseconds",
                   ErrorCode::mismatch);
}

}  // namespace rigfit
