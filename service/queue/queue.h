#pragma once

#include <optional>

#include "service/jobs/job.h"
#include "service/queue/database.h"

namespace rigfit::batch {

// Where a queued job waits. A session that was in a worker that died goes alone, and on its last attempt to the CPU,
// so that it fails neither for a neighbour nor for a card.
enum class Lane { sessions, lone_sessions, cpu_sessions, scenes };

constexpr int kMaxAttempts = 3;
// A kill from outside says nothing about the job, unless it comes every time, as from a memory watchdog.
constexpr int kMaxInterruptions = 10;

struct Submitted {
  int queued = 0;
  int known = 0;
};

// The jobs and their states. The calls that change it belong inside database().write().
class Queue {
 public:
  enum class Missing { create, refuse };

  Queue(const std::filesystem::path& file, Missing missing);
  Queue();  // private to this process

  Database& database() { return database_; }

  // An input has one job for each output folder. Submitting it with another recipe replaces that job, and a
  // done job runs again if the output folder is gone.
  Submitted submit(const std::vector<Input>& inputs, const Recipes& recipes, int priority);

  // Marks the lane's first jobs as running, but none for the output folders in `held_back`.
  Batch claim(Lane lane, int count, const std::vector<std::string>& held_back);
  bool has_waiting(Lane lane);
  bool is_running(JobId job);
  bool is_idle();  // no job is queued or running

  // These end a run. They do nothing to a job that was cancelled or replaced meanwhile.
  void finish(const Job& job, const Answer& answer);
  void put_back(JobId job);
  void put_last(JobId job);
  void set_apart(JobId job);
  // These two return false if that was the job's last chance; it is then still running, for finish().
  bool charge_attempt(JobId job);
  bool charge_interruption(JobId job);

  // These return false if the job is in no state for it.
  bool cancel(JobId job);
  bool retry(JobId job, bool even_if_done);

  // Takes back the jobs of a supervisor that died.
  void recover();

  void add_to_log(JobId job, const std::string& text);
  void set_device(const std::string& name, int workers, const std::string& fault);

 private:
  Database database_;
};

}  // namespace rigfit::batch
