#include "service/scheduler/local_machine.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <map>
#include <sstream>

#include "core/base/parallel.h"
#include "service/jobs/messages.h"
#include "service/jobs/wire.h"
#include "service/scheduler/limits.h"
#include "service/scheduler/process.h"
#include "service/worker/channel.h"
#include "service/worker/worker.h"

namespace rigfit::batch {
namespace {

constexpr std::size_t kMaxOutputBytes = 16 << 10;
constexpr double kExitSeconds = 10;

// A terminal, systemd and Slurm send these to the workers too, which must go on while the supervisor drains.
const std::vector<int> kStopSignals{SIGTERM, SIGINT};

std::atomic<int> stop_signals = 0;

// The supervisor never loads CUDA's driver, so a child looks.
std::vector<Card> find_cards() {
  const CommandRun run = run_command({.command = {own_program(), "worker", "--list-gpus"}});
  if (!run.succeeded || !run.errors.empty()) warn("not every GPU could be examined. " + run.errors);
  std::vector<Card> cards;
  std::istringstream lines(run.output);
  for (Card card; lines >> card.index >> card.free_bytes >> card.exclusive;) cards.push_back(card);
  return cards;
}

struct Worker {
  pid_t process = 0;
  Descriptor socket;
  Transcript transcript;
  Inbox inbox;
  std::int64_t memory_kills = count_memory_kills();
};

Event end_of(int seat, const Worker& worker) {
  const int status = reap(worker.process);
  Event event{.type = Event::Type::died, .seat = seat, .output = worker.transcript.take(kMaxOutputBytes)};
  const bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
  const bool gave_up = WIFEXITED(status);
  if ((killed && count_memory_kills() > worker.memory_kills) || (gave_up && WEXITSTATUS(status) == kOutOfMemory)) {
    event.cause = "the worker ran out of memory";
  } else if (gave_up) {
    const std::size_t last_line = event.output.rfind('\n') + 1;
    event.cause = "the worker gave up: " + event.output.substr(last_line);
    event.output.erase(last_line);
  } else if (!killed) {
    event.cause = std::string("the worker crashed: ") + strsignal(WTERMSIG(status));
  } else {
    event.type = Event::Type::killed;
    event.cause = "the worker was killed from outside";
  }
  return event;
}

class LocalMachine : public Machine {
 public:
  LocalMachine() {
    for (const int signal : kStopSignals) std::signal(signal, [](int) { ++stop_signals; });
  }

  ~LocalMachine() override {
    while (!workers_.empty()) end(workers_.begin()->first);
    for (const double deadline = wall_time() + kExitSeconds; !dying_.empty() && wall_time() < deadline; usleep(1000)) {
      reap_the_dead();
    }
    for (const int signal : kStopSignals) std::signal(signal, SIG_DFL);
  }

  Resources resources() override {
    Resources resources{.cores = thread_count(),
                        .memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                        .cards = find_cards()};
    apply_limits(resources);
    return resources;
  }

  void start(int seat, const Seat& kind) override {
    std::array ends{-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    Worker worker{.socket = Descriptor(ends[0], "a socket")};
    const Descriptor far_end(ends[1], "a socket");
    const int transcript = worker.transcript.descriptor();
    worker.process = spawn(
        {.command = {own_program(), "worker", "--supervisor=" + std::to_string(getpid()),
                     "--gpu=" + std::to_string(kind.gpu.value_or(-1)), "--threads=" + std::to_string(kind.threads)},
         .blocked_signals = kStopSignals},
        far_end, transcript, transcript);
    workers_.emplace(seat, std::move(worker));
  }

  void send(int seat, const Order& order) override { send_message(workers_.at(seat).socket, encode(order)); }

  std::string kill(int seat) override {
    if (!workers_.contains(seat)) return "";  // it has died, and the supervisor has yet to come to that event
    std::string output = workers_.at(seat).transcript.take(kMaxOutputBytes);
    end(seat);
    return output;
  }

  std::vector<Event> wait(double seconds) override {
    reap_the_dead();
    std::vector<pollfd> sockets;
    std::vector<int> seats;
    for (const auto& [seat, worker] : workers_) {
      sockets.push_back({.fd = worker.socket, .events = POLLIN});
      seats.push_back(seat);
    }
    poll(sockets.data(), sockets.size(), int(1000 * seconds));
    std::vector<Event> events;
    for (std::size_t i = 0; i < seats.size(); ++i) {
      if (sockets[i].revents != 0) hear(seats[i], events);
    }
    return events;
  }

  double now() override {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  }

  int stop_requests() override { return stop_signals; }

 private:
  void hear(int seat, std::vector<Event>& events) {
    Worker& worker = workers_.at(seat);
    if (!worker.inbox.fill(worker.socket)) {
      events.push_back(end_of(seat, worker));
      workers_.erase(seat);
      return;
    }
    while (const std::optional<std::string> message = worker.inbox.next()) {
      if (message->empty()) {
        events.push_back({.type = Event::Type::ready, .seat = seat});
      } else {
        events.push_back(
            {Event::Type::answered, seat, decode<Answer>(*message), "", worker.transcript.take(kMaxOutputBytes)});
      }
    }
  }

  // A worker that is stuck in a driver may take long to die, so nothing waits for it here.
  void end(int seat) {
    ::kill(dying_.emplace_back(workers_.at(seat).process), SIGKILL);
    workers_.erase(seat);
  }

  void reap_the_dead() {
    std::erase_if(dying_, [](pid_t process) { return waitpid(process, nullptr, WNOHANG) != 0; });
  }

  std::map<int, Worker> workers_;
  std::vector<pid_t> dying_;
};

}  // namespace

std::unique_ptr<Machine> make_local_machine() { return std::make_unique<LocalMachine>(); }

}  // namespace rigfit::batch
