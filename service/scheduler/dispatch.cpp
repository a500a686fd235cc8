#include <algorithm>

#include "service/scheduler/supervisor.h"

namespace rigfit::batch {

void Supervisor::dispatch() {
  empty_lanes_.clear();
  fill_slots(0);
  // A second batch is read while the first is solved. Lone jobs need an empty slot, so while they wait, slots run dry.
  if (workers_.front().seat.gpu && !queue_.has_waiting(Lane::lone_sessions)) fill_slots(kBatchSize);
  fill_pool();
}

void Supervisor::fill_slots(std::size_t most_held) {
  for (Worker& worker : workers_) {
    if (!worker.seat.gpu || worker.state == Worker::retired || worker.jobs.size() > most_held) continue;
    if (worker.jobs.empty() && assign(worker, Lane::lone_sessions, 1)) continue;
    if (worker.jobs.empty() || worker.shares) assign(worker, Lane::sessions, kBatchSize);
  }
}

// The pool goes to the kind that has less of it, so that a backlog of one kind never starves the other.
void Supervisor::fill_pool() {
  bool has_slots = false;
  bool slots_busy = false;
  std::map<Kind, int> running;
  for (const Worker& worker : workers_) {
    has_slots |= worker.seat.gpu && worker.state != Worker::retired;
    if (worker.jobs.empty()) continue;
    slots_busy |= worker.seat.gpu.has_value();
    if (!worker.seat.gpu) ++running[worker.jobs.front().kind];
  }
  const auto give = [&](Worker& worker, Kind kind) {
    if (kind == Kind::scene) return assign(worker, Lane::scenes, 1);
    return assign(worker, Lane::cpu_sessions, 1) ||
           (!has_slots && (assign(worker, Lane::lone_sessions, 1) || assign(worker, Lane::sessions, 1)));
  };
  for (Worker& worker : workers_) {
    if (worker.seat.gpu || !worker.jobs.empty()) continue;
    const int sessions = running[Kind::session];
    const int scenes = running[Kind::scene];
    if (slots_busy && sessions + scenes >= pool_beside_slots_) return;
    std::array order{Kind::session, Kind::scene};
    if (sessions == scenes ? last_kind_ == Kind::session : scenes < sessions) std::swap(order[0], order[1]);
    if (!give(worker, order[0]) && !give(worker, order[1])) return;
    last_kind_ = worker.jobs.front().kind;
    ++running[last_kind_];
  }
}

bool Supervisor::pool_has_work() {
  return std::ranges::any_of(workers_, [](const Worker& worker) { return !worker.seat.gpu && !worker.jobs.empty(); }) ||
         queue_.has_waiting(Lane::scenes) || queue_.has_waiting(Lane::cpu_sessions);
}

bool Supervisor::assign(Worker& worker, Lane lane, int count) {
  if (empty_lanes_.contains(lane)) return false;
  const Batch batch = queue_.claim(lane, count, outputs_.held_back(step_time_));
  if (std::ssize(batch) < count) empty_lanes_.insert(lane);
  if (batch.empty()) return false;
  if (worker.state == Worker::absent) {
    machine_.start(worker.index, worker.seat);
    worker.state = Worker::starting;
  }
  if (worker.jobs.empty()) worker.deadline = machine_.now() + job_timeout_;
  worker.shares = lane == Lane::sessions;
  worker.jobs.insert(worker.jobs.end(), batch.begin(), batch.end());
  const Seat& seat = worker.seat;
  // Before the commit: if that fails, the workers end and the jobs are still queued.
  machine_.send(worker.index, {batch, seat.gpu && !pool_has_work() ? seat.threads_alone : seat.threads});
  return true;
}

}  // namespace rigfit::batch
