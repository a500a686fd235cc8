#include "service/nightly/slurm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <thread>
#include <utility>

#include "core/base/error.h"
#include "core/io/files.h"
#include "service/jobs/messages.h"
#include "service/jobs/wire.h"
#include "service/scheduler/process.h"

namespace rigfit::batch {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr int kInputsPerTask = 500;
constexpr int kMaxTasks = 1000;  // Slurm's default MaxArraySize is 1001
constexpr int kUsualCpus = 8;
constexpr int kMaxFruitlessRounds = 3;
constexpr double kControllerPatience = 1800;
constexpr std::chrono::milliseconds kLongestPoll = 30s;

// The user's paths and options reach it as arguments, never as part of its text.
constexpr const char* kTaskScript = "#!/bin/sh\nexec \"$@\" --shard \"shard-$SLURM_ARRAY_TASK_ID.db\"\n";

// The name leads a later run to the tasks of one that was killed, at whatever moment.
std::string job_name(const fs::path& folder) {
  return fmt::format("rigfit-{:x}", std::uint64_t(digest_of(folder.native())));
}

std::vector<fs::path> files_ending(const fs::path& folder, const std::string& extension) {
  std::vector<fs::path> files = list_folder(folder);
  std::erase_if(files, [&](const fs::path& file) {
    return !file.filename().native().starts_with("shard-") || file.extension() != extension;
  });
  return files;
}

std::string ask_slurm(const std::vector<std::string>& command) {
  const char* remedy = "Run this on a node that can submit jobs, and check the --slurm-* and --sbatch options";
  try {
    const CommandRun run = run_command(command);
    if (run.succeeded) return run.output;
    throw InputError(command.front() + " failed: " + run.errors, remedy);
  } catch (const std::system_error& error) {
    throw InputError(error.what(), remedy);
  }
}

// Such as "2 PENDING (Resources), 8 RUNNING".
std::string tally(const std::string& lines) {
  std::map<std::string, int> counts;
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);) ++counts[line.substr(0, line.find(" (None)"))];
  std::string text;
  for (const auto& [state, count] : counts) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, state);
  return text;
}

void wait_for_tasks(const fs::path& folder) {
  double last_answer = wall_time();
  std::string shown;
  for (std::chrono::milliseconds pause = 500ms;; pause = std::min(pause * 11 / 10, kLongestPoll)) {
    const CommandRun run = run_command(
        {"squeue", "--me", "--all", "--noheader", "--array", "--name=" + job_name(folder), "--format=%T (%r)"});
    if (run.succeeded && run.output.empty()) return;
    if (run.succeeded) last_answer = wall_time();
    if (wall_time() - last_answer > kControllerPatience) {
      throw std::runtime_error("Slurm does not answer. The next rigfit nightly --slurm goes on from here.");
    }
    if (std::string state = run.succeeded ? tally(run.output) : run.errors; state != shown) {
      inform("Slurm tasks: " + (shown = std::move(state)));
    }
    std::this_thread::sleep_for(pause);
  }
}

// Fills in the cores and GPUs of a task that the user left open.
SlurmOptions fit_to_cluster(SlurmOptions options) {
  int most_cpus = 1;
  bool has_gpus = false;
  std::istringstream nodes(ask_slurm({"sinfo", "--noheader", "--exact", "--format=%c %G"}));
  std::string resources;
  for (int cpus = 0; nodes >> cpus >> resources;) {
    most_cpus = std::max(most_cpus, cpus);
    has_gpus = has_gpus || resources.find("gpu:") != std::string::npos;
  }
  if (options.cpus == 0) options.cpus = std::min(kUsualCpus, most_cpus);
  if (options.gpus < 0) options.gpus = has_gpus ? 1 : 0;
  return options;
}

// Slurm fills in what follows a % anywhere in the path, and has no way to write a backslash.
std::string log_pattern(const fs::path& folder) {
  std::string pattern;
  for (const char letter : folder.native()) {
    if (letter == '\\') throw InputError(folder, "has a backslash, which Slurm cannot take", "Give another --out");
    pattern.append(letter == '%' ? 2 : 1, letter);
  }
  return pattern + "/shard-%a.log";
}

std::string submit_array(const fs::path& folder, std::size_t tasks, int gpus, const SlurmOptions& options,
                         const WorkerOptions& workers) {
  std::vector<std::string> command{"sbatch", "--requeue", fmt::format("--cpus-per-task={}", options.cpus)};
  if (gpus > 0) command.push_back(fmt::format("--gres=gpu:{}", gpus));
  command.insert(command.end(), options.sbatch_options.begin(), options.sbatch_options.end());
  // These come last, so that the user's options cannot replace them.
  command.insert(command.end(), {"--parsable", "--job-name=" + job_name(folder), fmt::format("--array=0-{}", tasks - 1),
                                 "--chdir=" + folder.string(), "--output=" + log_pattern(folder), "--open-mode=append",
                                 folder / "task.sh"});
  if (gpus == 0) command.insert(command.end(), {"env", "CUDA_VISIBLE_DEVICES="});
  command.insert(command.end(), {own_program(), "worker", fmt::format("--cpu-workers={}", workers.cpu_workers),
                                 fmt::format("--slots-per-gpu={}", workers.slots_per_gpu),
                                 fmt::format("--job-timeout={}", workers.job_timeout)});
  if (!workers.gpus.empty()) command.push_back(fmt::format("--gpus={}", fmt::join(workers.gpus, ",")));
  if (workers.report) command.emplace_back("--report");
  return ask_slurm(command);
}

void run_round(State& state, const std::vector<Input>& due, const fs::path& folder, const SlurmOptions& options,
               const WorkerOptions& workers) {
  const std::size_t usual = std::min<std::size_t>((due.size() + kInputsPerTask - 1) / kInputsPerTask, kMaxTasks);
  const std::size_t tasks = options.tasks > 0 ? std::min<std::size_t>(options.tasks, due.size()) : usual;
  for (std::size_t task = 0; task < tasks; ++task) {
    state.write_shard(folder / fmt::format("shard-{}.db", task), due[task * due.size() / tasks],
                      due[(task + 1) * due.size() / tasks - 1]);
  }
  const int gpus = std::ranges::count(due, Kind::session, &Input::kind) > 0 ? options.gpus : 0;
  inform(fmt::format("submitted Slurm job {}: {} inputs in {} tasks, each with {} cores and {} GPUs; logs are in {}",
                     submit_array(folder, tasks, gpus, options, workers), due.size(), tasks, options.cpus, gpus,
                     folder.string()));
  collect_shards(state, folder, options);
}

}  // namespace

void collect_shards(State& state, const fs::path& folder, const SlurmOptions& options) {
  const std::vector<fs::path> shards = files_ending(folder, ".db");
  if (options.used && !shards.empty()) wait_for_tasks(folder);
  for (const fs::path& shard : shards) state.merge_shard(shard);
}

void solve_on_slurm(State& state, const fs::path& folder, const SlurmOptions& options, const WorkerOptions& workers) {
  std::vector<Input> due = state.due_inputs();
  if (due.empty()) return;
  const SlurmOptions fitted = fit_to_cluster(options);
  write_file_atomically(folder / "task.sh", kTaskScript);
  for (const fs::path& log : files_ending(folder, ".log")) fs::remove(log);
  for (int fruitless = 0; !due.empty();) {
    run_round(state, due, folder, fitted, workers);
    const std::size_t before = std::exchange(due, state.due_inputs()).size();
    fruitless = due.size() < before ? 0 : fruitless + 1;
    if (fruitless < kMaxFruitlessRounds) continue;
    throw std::runtime_error(fmt::format(
        "{} Slurm jobs in a row solved nothing. See the logs in {}, and run this again.", fruitless, folder.string()));
  }
}

}  // namespace rigfit::batch
