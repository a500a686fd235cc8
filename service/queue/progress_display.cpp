#include "service/queue/progress_display.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "service/jobs/messages.h"

namespace rigfit::batch {
namespace {

constexpr double kSecondsBetweenBars = 0.5;
constexpr double kSecondsBetweenLines = 10;
constexpr std::int64_t kBarWidth = 20;

// The cursor goes back to the bar's start, where the next bar or line of the log wipes it.
void draw(const std::string& bar) {
  winsize window{};
  const int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : 80;
  std::fprintf(stderr, "\033[K%.*s\r", columns - 1, bar.c_str());
}

std::string bar_of(const Progress& progress) {
  const std::int64_t ended = progress.done + progress.failed;
  const std::int64_t filled = progress.left() == 0 ? kBarWidth : kBarWidth * ended / (ended + progress.left());
  return "[" + std::string(filled, '#') + std::string(kBarWidth - filled, '-') + "] " + progress_line(progress);
}

}  // namespace

ProgressDisplay::ProgressDisplay(Queue& queue) : queue_(queue), on_terminal_(isatty(STDERR_FILENO) != 0) {
  start_progress_log(on_terminal_);
}

ProgressDisplay::~ProgressDisplay() {
  if (on_terminal_) draw("");
}

void ProgressDisplay::update() {
  if (wall_time() < next_update_) return;
  next_update_ = wall_time() + (on_terminal_ ? kSecondsBetweenBars : kSecondsBetweenLines);
  const Progress progress = read_progress(queue_);
  if (on_terminal_) return draw(bar_of(progress));
  if (std::string line = progress_line(progress); line != last_line_) inform(last_line_ = std::move(line));
}

Progress ProgressDisplay::conclude() {
  const Progress progress = read_progress(queue_);
  if (const std::string line = progress_line(progress); line != last_line_) inform(line);
  return progress;
}

}  // namespace rigfit::batch
