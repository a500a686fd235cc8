#include "service/nightly/nightly.h"

#include <utility>

#include "core/base/error.h"
#include "service/jobs/discovery.h"
#include "service/jobs/messages.h"
#include "service/jobs/recipes.h"
#include "service/nightly/slurm.h"
#include "service/nightly/summary.h"
#include "service/queue/progress_display.h"
#include "service/scheduler/local_machine.h"
#include "service/scheduler/supervisor.h"

namespace rigfit::batch {
namespace {

namespace fs = std::filesystem;

// Each save waits for the disk. What a kill loses of the last one is solved again.
constexpr double kSecondsBetweenSaves = 1;

// Runs the due inputs through a private queue. Throws if some are left.
void solve_here(State& state, const WorkerOptions& options) {
  Queue queue;
  queue.database().write([&] { queue.submit(state.due_inputs(), state.recipes(), 0); });
  if (queue.is_idle()) return;
  ProgressDisplay display(queue);
  const std::unique_ptr<Machine> machine = make_local_machine();
  std::vector<std::pair<Job, Answer>> unsaved;
  Supervisor supervisor(queue, *machine, options,
                        [&](const Job& job, const Answer& answer) { unsaved.emplace_back(job, answer); });
  double next_save = 0;
  supervisor.run(true, [&] {
    display.update();
    if (unsaved.empty() || machine->now() < next_save) return;
    state.record(std::exchange(unsaved, {}));
    next_save = machine->now() + kSecondsBetweenSaves;
  });
  state.record(unsaved);
  if (display.conclude().left() == 0) return;
  throw std::runtime_error(
      std::string(machine->stop_requests() > 0 ? "stopped by a signal" : "results cannot be written") +
      ". The next rigfit nightly goes on from here.");
}

}  // namespace

ExitStatus nightly(const Nightly& nightly) {
  const Recipes recipes = make_recipes(nightly.work);
  const fs::path out = recipes.session.out;
  const fs::path dataset = whole_path(nightly.dataset);
  Found found = find_inputs({nightly.dataset}, out);
  const fs::path folder = out / ".nightly";
  fs::create_directories(folder);
  State state(folder / "state.db");
  collect_shards(state, folder, nightly.slurm);
  state.review(found, recipes);
  found.inputs = std::vector<Input>();  // frees their memory
  inform("new or changed inputs: " + std::to_string(state.due_inputs().size()));
  if (nightly.slurm.used) {
    solve_on_slurm(state, folder, nightly.slurm, nightly.workers);
  } else {
    solve_here(state, nightly.workers);
  }
  const bool all_solved = write_summary(state, found.unlisted, dataset, out);
  state.forget_changes();
  return !report_unlisted(found.unlisted) && all_solved ? ExitStatus::done : ExitStatus::failure;
}

ExitStatus run_shard(const fs::path& shard, const WorkerOptions& workers) {
  if (!fs::exists(shard)) throw InputError(shard, "is missing", "Give --out a folder that every node can reach");
  State state(shard);
  solve_here(state, workers);
  return ExitStatus::done;
}

}  // namespace rigfit::batch
