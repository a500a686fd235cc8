#pragma once

#include <limits>
#include <optional>

#include "service/jobs/job.h"

namespace rigfit::batch {

struct Card {
  int index = 0;  // among the visible ones
  std::int64_t free_bytes = 0;
  bool exclusive = false;  // it lets in only one process
};

struct Resources {
  int cores = 1;
  int cpu_quota = std::numeric_limits<int>::max();  // whole cores
  std::int64_t memory_bytes = 0;
  std::vector<Card> cards;
};

// A place for one worker: a slot on a GPU, or one in the CPU pool.
struct Seat {
  std::optional<int> gpu;
  int threads = 1;
  int threads_alone = 1;  // of a slot, while the pool has no work
};

struct Event {
  enum class Type {
    ready,  // the worker has started, and its device has passed the self-check
    answered,
    died,    // it crashed, gave up or ran out of memory
    killed,  // from outside
  };

  Type type = Type::ready;
  int seat = 0;
  Answer answer;
  std::string cause;   // of its end
  std::string output;  // what the worker printed since its last event
};

// What a supervisor needs of the world. Tests put a simulated machine behind it.
class Machine {
 public:
  virtual ~Machine() = default;

  virtual Resources resources() = 0;

  virtual void start(int seat, const Seat& kind) = 0;
  // A worker answers its jobs in the order given. It reads one batch while it solves the one before.
  virtual void send(int seat, const Order& order) = 0;
  // No event follows. Returns what the worker printed since its last one.
  virtual std::string kill(int seat) = 0;

  // Returns as soon as something has happened.
  virtual std::vector<Event> wait(double seconds) = 0;
  virtual double now() = 0;
  virtual int stop_requests() = 0;
};

}  // namespace rigfit::batch
