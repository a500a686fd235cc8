#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <utility>

#include "service/scheduler/machine.h"

namespace rigfit::test {

// A machine in simulated time. A worker takes one second for each batch, and meets the fate that the test chooses.
class SimulatedMachine : public batch::Machine {
 public:
  enum class Fate { solved, crash, hang, killed };

  struct Run {
    batch::Seat seat;
    batch::Batch jobs;
    double start = 0;
  };

  explicit SimulatedMachine(batch::Resources resources) : resources_(std::move(resources)) {}

  batch::Resources resources() override { return resources_; }

  void start(int seat, const batch::Seat& kind) override {
    workers_[seat] = {.seat = kind};
    pending_.push_back({.type = batch::Event::Type::ready, .seat = seat});
  }

  void send(int seat, const batch::Order& order) override {
    workers_.at(seat).batches.push_back(order.batch);
    workers_.at(seat).seat.threads = order.threads;
    most_batches_held = std::max(most_batches_held, workers_.at(seat).batches.size());
  }

  std::string kill(int seat) override {
    workers_.erase(seat);
    return "";
  }

  std::vector<batch::Event> wait(double) override {
    now_ += 1;
    int threads = 0;
    for (const auto& [index, worker] : workers_) threads += worker.batches.empty() ? 0 : worker.seat.threads;
    busy_threads.push_back(threads);
    for (auto entry = workers_.begin(); entry != workers_.end();) {
      entry = advance(entry->first, entry->second) ? std::next(entry) : workers_.erase(entry);
    }
    return std::exchange(pending_, {});
  }

  double now() override { return now_; }
  int stop_requests() override { return 0; }

  std::function<Fate(const Run&)> fate = [](const Run&) { return Fate::solved; };
  std::vector<Run> runs;
  std::vector<int> busy_threads;  // in each second
  std::size_t most_batches_held = 0;

 private:
  struct Worker {
    batch::Seat seat;
    std::deque<batch::Batch> batches;
    bool hung = false;
  };

  // Returns whether the worker lives on.
  bool advance(int index, Worker& worker) {
    using Type = batch::Event::Type;
    if (worker.hung || worker.batches.empty()) return true;
    const Run& run = runs.emplace_back(worker.seat, worker.batches.front(), now_ - 1);
    const Fate end = fate(run);
    worker.hung = end == Fate::hang;
    if (worker.hung) return true;
    if (end != Fate::solved) {
      pending_.push_back({.type = end == Fate::crash ? Type::died : Type::killed, .seat = index, .cause = "it died"});
      return false;
    }
    for (const batch::Job& job : run.jobs) pending_.push_back({Type::answered, index, {.job = job.id}});
    worker.batches.pop_front();
    return true;
  }

  batch::Resources resources_;
  std::map<int, Worker> workers_;
  std::vector<batch::Event> pending_;
  double now_ = 0;
};

}  // namespace rigfit::test
