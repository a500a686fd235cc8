#include "service/worker/worker.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <fstream>
#include <future>
#include <utility>

#include "core/base/parallel.h"
#include "cuda/gpus.h"
#include "cuda/vacancy.h"
#include "rigfit/error.h"
#include "service/jobs/discovery.h"
#include "service/jobs/recipes.h"
#include "service/jobs/wire.h"
#include "service/worker/channel.h"
#include "service/worker/solver.h"

namespace rigfit::batch {
namespace {

constexpr unsigned kListingSeconds = 120;

void tie_to(int supervisor) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != supervisor) throw InputError("a worker needs a supervisor", "Run rigfit serve or rigfit nightly");
  std::ofstream("/proc/self/oom_score_adj") << 1000;  // when memory runs out, a worker goes before its supervisor
}

// Unwinding would wait for the other thread, which may be waiting for a batch.
void or_die(int threads, const std::function<void()>& work) {
  try {
    with_threads(threads, work);
  } catch (const std::bad_alloc&) {
    _exit(kOutOfMemory);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    _exit(int(ExitStatus::failure));
  }
}

}  // namespace

ExitStatus work(const Errand& errand) {
  tie_to(errand.supervisor);
  std::unique_ptr<Solver> solver;
  or_die(errand.threads, [&] { solver = make_solver(errand.gpu); });
  send_message(STDIN_FILENO, "");

  Inbox inbox;
  const auto read_next = [&] {
    std::optional<std::string> message;
    while (!(message = inbox.next()) && inbox.fill(STDIN_FILENO)) continue;
    Solver::Rest rest;
    const auto order = decode<Order>(message.value_or(""));
    if (message) or_die(order.threads, [&] { rest = solver->read(order.batch); });
    return std::pair(rest, order.threads);
  };
  // A pool worker is given one job at a time, so it has nothing to read ahead.
  const std::launch ahead = errand.gpu >= 0 ? std::launch::async : std::launch::deferred;
  for (auto [rest, threads] = read_next(); rest;) {
    auto next = std::async(ahead, read_next);
    or_die(threads, [&] {
      for (const Answer& answer : std::exchange(rest, {})()) send_message(STDIN_FILENO, encode(answer));
    });
    std::tie(rest, threads) = next.get();
  }
  return ExitStatus::done;
}

ExitStatus only_read(const Errand& errand) {
  const Recipes recipes = make_recipes({.out = errand.read / ".unused"});
  const std::unique_ptr<Solver> solver = make_solver(-1);
  with_threads(errand.threads, [&] {
    for (const Input& input : find_inputs({errand.read}, recipes.session.out).inputs) {
      solver->read({{.kind = input.kind, .input = input.path, .recipe = recipes.of(input.kind)}});
    }
  });
  return ExitStatus::done;
}

ExitStatus print_gpus() {
  alarm(kListingSeconds);  // a broken driver may never answer
  for (const cuda::Gpu& gpu : cuda::list_gpus().gpus) {
    try {
      const cuda::Vacancy vacancy = cuda::vacancy_of(gpu.index);
      std::printf("%d %zu %d\n", gpu.index, vacancy.free_bytes, int(vacancy.exclusive));
      std::fflush(stdout);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "cuda:%d: %s\n", gpu.index, error.what());
    }
  }
  return ExitStatus::done;
}

}  // namespace rigfit::batch
