#pragma once

#include <optional>

#include "service/queue/queue.h"

namespace rigfit::batch {

// An output folder that cannot be written, so that its jobs wait.
struct Stall {
  std::string out;
  std::string error;
};

struct Progress {
  std::int64_t queued = 0;
  std::int64_t running = 0;
  std::int64_t done = 0;
  std::int64_t failed = 0;
  std::int64_t cancelled = 0;
  std::int64_t untrusted = 0;  // of those that are done
  double jobs_per_second = 0;
  std::vector<Stall> stalls;

  std::int64_t left() const { return queued + running; }
  std::optional<double> seconds_left() const;
};

struct FailureGroup {
  std::string cause;  // the errors' code, or the text that an earlier version stored
  std::int64_t count = 0;
  JobId example_job = 0;
  std::string example_input;
  std::string example_error;
};

struct DeviceStatus {
  std::string name;
  std::int64_t workers = 0;
  std::string fault;  // why it is not in use
};

struct Status {
  Progress progress;
  bool served = false;
  std::vector<DeviceStatus> devices;
  std::vector<FailureGroup> failures;  // the commonest causes
};

Progress read_progress(Queue& queue);
Status read_status(Queue& queue);
Status unserved(Status status);  // as it will be once serve has ended

std::string progress_line(const Progress& progress);
std::string status_text(const Status& status);
std::string status_json(const Status& status);
std::string status_metrics(const Status& status);  // for Prometheus

}  // namespace rigfit::batch
