#include "service/scheduler/supervisor.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "service/jobs/messages.h"

namespace rigfit::batch {
namespace {

constexpr double kStepSeconds = 0.25;
constexpr int kMaxFailedStarts = 3;

std::string with_output(const std::string& text, const std::string& output) {
  return output.empty() ? text : text + "\n" + output;
}

}  // namespace

Supervisor::Supervisor(Queue& queue, Machine& machine, const WorkerOptions& options, Listener on_finish)
    : queue_(queue), machine_(machine), on_finish_(std::move(on_finish)), job_timeout_(options.job_timeout) {
  const Resources resources = machine.resources();
  const Plan plan = make_plan(resources, options);
  pool_beside_slots_ = plan.pool_beside_slots;
  for (const Seat& seat : plan.seats) workers_.push_back({seat, int(workers_.size())});
  // A power cut may then undo the last steps, whose jobs simply run again. Waiting for the disk would cost every job.
  queue_.database().script("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 10000");
  queue_.database().write([&] {
    queue_.recover();
    announce_devices(resources, options);
  });
}

void Supervisor::announce_devices(const Resources& resources, const WorkerOptions& options) {
  std::map<std::string, int> counts;
  for (const Card& card : resources.cards) {
    if (options.gpus.empty() || std::ranges::count(options.gpus, card.index) > 0) counts[Worker{{card.index}}.device()];
  }
  for (const Worker& worker : workers_) ++counts[worker.device()];
  for (const auto& [device, count] : counts) {
    const std::string fault = count > 0 ? "" : "not used, for lack of memory or cores";
    const int asked = device == "cpu" ? options.cpu_workers : options.slots_per_gpu;
    queue_.set_device(device, count, fault);
    inform(fmt::format("{}: {}", device, count > 0 ? fmt::format("up to {} workers", count) : fault));
    if (count < asked) warn(fmt::format("{}: the limits on memory and CPU time leave no room for {}", device, asked));
  }
}

void Supervisor::run(bool until_idle, const std::function<void()>& on_step) {
  std::vector<Event> events;
  for (int stops_seen = 0;; events = machine_.wait(kStepSeconds)) {
    const int stops = machine_.stop_requests();
    if (std::exchange(stops_seen, stops) == 0 && stops > 0) {
      inform("finishing the running jobs; a second signal puts them back in the queue at once");
    }
    step_time_ = machine_.now();
    queue_.database().write([&] {
      for (const Event& event : events) handle(event);
      for (Worker& worker : workers_) stops > 1 ? dismiss(worker) : watch(worker);
      if (stops == 0) dispatch();
    });
    on_step();
    if (!is_busy() && (stops > 0 || (until_idle && !outputs_.may_recover_soon(step_time_)))) return;
  }
}

void Supervisor::handle(const Event& event) {
  Worker& worker = workers_.at(event.seat);
  worker.deadline = step_time_ + job_timeout_;
  if (event.type == Event::Type::answered) return take_answer(worker, event);
  if (event.type != Event::Type::ready) return take_death(worker, event);
  worker.state = Worker::ready;
  if (!worker.seat.gpu) failed_starts_ = 0;
}

void Supervisor::take_answer(Worker& worker, const Event& event) {
  const Answer& answer = event.answer;
  if (worker.jobs.empty() || worker.jobs.front().id != answer.job) throw std::logic_error("an answer came out of turn");
  const Job job = std::move(worker.jobs.front());
  worker.jobs.pop_front();
  queue_.add_to_log(job.id, with_output(worker.device() + ": " + answer.text, event.output));
  if (answer.outcome == Outcome::unwritable) {
    if (outputs_.note_failure(job.recipe.out, step_time_)) warn(answer.text + " Its jobs stay in the queue.");
    queue_.set_stall(job.recipe.out, answer.text);
    return queue_.put_last(job.id);
  }
  if (answer.outcome == Outcome::done) {
    outputs_.note_success(job.recipe.out);
    queue_.set_stall(job.recipe.out, "");
    if (worker.seat.gpu) cards_.credit(*worker.seat.gpu);
  }
  finish(job, answer);
}

void Supervisor::take_death(Worker& worker, const Event& event) {
  const bool had_started = std::exchange(worker.state, Worker::absent) == Worker::ready;
  const std::deque<Job> jobs = std::exchange(worker.jobs, {});
  const std::optional<int> gpu = worker.seat.gpu;
  const std::string report = with_output(worker.device() + ": " + event.cause, event.output);
  warn(report);
  const bool killed = event.type == Event::Type::killed;
  if (!had_started && !killed) {
    for (const Job& job : jobs) queue_.put_back(job.id);
    if (gpu) return cards_.blame(*gpu);
    if (++failed_starts_ >= kMaxFailedStarts) throw std::runtime_error("workers cannot start: " + event.cause);
    return;
  }
  for (const Job& job : jobs) {
    queue_.add_to_log(job.id, report);
    bool goes_on = true;
    if (jobs.size() > 1) {
      queue_.set_apart(job.id);
    } else if (killed) {
      goes_on = queue_.charge_kill(job.id);
    } else {
      if (gpu) cards_.suspect(*gpu, job.id);
      goes_on = queue_.charge_crash(job.id);
    }
    if (!goes_on) finish(job, {.job = job.id, .outcome = Outcome::crashed, .text = event.cause});
  }
}

void Supervisor::finish(const Job& job, const Answer& answer) {
  if (answer.outcome != Outcome::done) {
    warn(answer.text.starts_with(job.input) ? "failed: " + answer.text : "failed: " + job.input + ": " + answer.text);
  }
  cards_.close_case(job.id, answer.outcome == Outcome::done);
  queue_.finish(job, answer);
  if (on_finish_) on_finish_(job, answer);
}

// Ends a worker at no cost to its jobs.
void Supervisor::dismiss(Worker& worker) {
  if (worker.state == Worker::absent || worker.state == Worker::retired) return;
  machine_.kill(worker.index);
  worker.state = Worker::absent;
  for (const Job& job : std::exchange(worker.jobs, {})) queue_.put_back(job.id);
}

void Supervisor::watch(Worker& worker) {
  if (worker.state != Worker::retired && worker.seat.gpu && cards_.keeps_faulting(*worker.seat.gpu)) {
    dismiss(worker);
    worker.state = Worker::retired;
    queue_.set_device(worker.device(), 0, "out of use, because it kept faulting");
    warn(worker.device() + " keeps faulting, so this slot is out of use until rigfit starts again");
  } else if (!std::ranges::all_of(worker.jobs, [&](const Job& job) { return queue_.is_running(job.id); })) {
    dismiss(worker);  // one was cancelled, or submitted again with another recipe
  } else if (!worker.jobs.empty() && step_time_ > worker.deadline) {
    take_death(worker,
               {.type = Event::Type::died,
                .cause = fmt::format("the worker hung: it gave no result in {} s (--job-timeout)", job_timeout_),
                .output = machine_.kill(worker.index)});
  }
}

bool Supervisor::is_busy() const {
  return std::ranges::any_of(workers_, [](const Worker& worker) { return !worker.jobs.empty(); });
}

}  // namespace rigfit::batch
