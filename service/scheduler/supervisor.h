#pragma once

#include <deque>

#include "service/queue/queue.h"
#include "service/scheduler/health.h"
#include "service/scheduler/plan.h"

namespace rigfit::batch {

constexpr int kBatchSize = 8;

// Gives a queue's jobs to a machine's workers, and deals with whatever becomes of them. Nothing else may be running
// the queue. dispatch.cpp decides who gets which job, and supervisor.cpp does the rest.
class Supervisor {
 public:
  using Listener = std::function<void(const Job&, const Answer&)>;

  // `on_finish` hears of each job that ends done or failed.
  Supervisor(Queue& queue, Machine& machine, const WorkerOptions& options, Listener on_finish = {});

  // Runs until it has drained after a request to stop or, with `until_idle`, until no job can be run. Calls `on_step`
  // at least four times a second.
  void run(bool until_idle, const std::function<void()>& on_step);

  // Whether jobs are waiting for a folder that cannot be written.
  bool is_held_up() const { return !outputs_.held_back(step_time_).empty() && !queue_.is_idle(); }

 private:
  struct Worker {
    Seat seat;
    int index = 0;
    enum { absent, starting, ready, retired } state = absent;
    std::deque<Job> jobs;
    bool shares = true;   // it may be given more jobs beside these
    double deadline = 0;  // for its next answer

    std::string device() const { return seat.gpu ? "cuda:" + std::to_string(*seat.gpu) : "cpu"; }
  };

  void announce_devices(const Resources& resources, const WorkerOptions& options);
  void handle(const Event& event);
  void take_answer(Worker& worker, const Event& event);
  void take_death(Worker& worker, const Event& event);
  void finish(const Job& job, const Answer& answer);
  void dismiss(Worker& worker);
  void watch(Worker& worker);
  bool is_busy() const;

  void dispatch();
  void fill_slots(std::size_t most_held);
  void fill_pool();
  bool pool_has_work();
  bool assign(Worker& worker, Lane lane, int count);

  Queue& queue_;
  Machine& machine_;
  Listener on_finish_;
  int job_timeout_;
  int pool_beside_slots_ = 1;
  std::vector<Worker> workers_;
  CardHealth cards_;
  OutputHealth outputs_;
  int failed_starts_ = 0;  // of pool workers, in a row
  double step_time_ = 0;

  Kind last_kind_ = Kind::scene;  // that the pool was given
  std::set<Lane> empty_lanes_;    // in this step
};

}  // namespace rigfit::batch
