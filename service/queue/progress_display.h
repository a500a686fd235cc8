#pragma once

#include "service/queue/status.h"

namespace rigfit::batch {

// A bar on a terminal; elsewhere a line in the log now and then.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(Queue& queue);
  ~ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;

  // Cheap enough to call after every job.
  void update();

  // Logs the counts as they stand, and returns them.
  Progress conclude();

 private:
  Queue& queue_;
  bool on_terminal_;
  double next_update_ = 0;
  std::string last_line_;
};

}  // namespace rigfit::batch
