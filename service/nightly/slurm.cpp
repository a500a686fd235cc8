#include "service/nightly/slurm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <thread>
#include <utility>

#include "core/io/files.h"
#include "rigfit/error.h"
#include "service/jobs/messages.h"
#include "service/jobs/wire.h"
#include "service/scheduler/process.h"

namespace rigfit::batch {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr int kUsualCpus = 8;
constexpr double kControllerPatience = 1800;
constexpr std::chrono::milliseconds kLongestPoll = 30s;

// The user's paths and options reach it as arguments, never as part of its text. Slurm hides no GPU from a task that
// has none, and numbers them by their bus, where CUDA would put the fastest first.
constexpr const char* kTaskScript = R"(#!/bin/sh
[ -n "$SLURM_JOB_GPUS$SLURM_GPUS_ON_NODE" ] || export CUDA_VISIBLE_DEVICES=
export CUDA_DEVICE_ORDER=PCI_BUS_ID
exec "$@" --shard "shard-$SLURM_ARRAY_TASK_ID.db"
)";

// The user's filters would hide our tasks and nodes, sbatch must return at once and leave the logs alone, and what this
// process has been granted says nothing about a task.
CommandRun run_slurm(std::vector<std::string> command) {
  return run_command(
      {.command = std::move(command),
       .hidden_variables = {"SQUEUE_", "SINFO_", "SCANCEL_", "SBATCH_WAIT=", "SBATCH_ERROR=", "SLURM_CPUS_",
                            "SLURM_MEM_PER_", "SLURM_JOB_GPUS=", "SLURM_GPUS_ON_NODE=", "CUDA_VISIBLE_DEVICES="}});
}

std::string ask_slurm(const std::vector<std::string>& command) {
  const char* remedy = "Run this on a node that can submit jobs, and check the --slurm-* and --sbatch options";
  try {
    const CommandRun run = run_slurm(command);
    if (run.succeeded) return run.output;
    throw InputError(command.front() + " failed: " + run.errors, remedy);
  } catch (const std::system_error& error) {
    throw InputError(error.what(), remedy);
  }
}

// Without the heading that a query puts before each cluster that it names.
std::vector<std::string> lines_of(const std::string& output) {
  std::vector<std::string> lines;
  std::istringstream stream(output);
  for (std::string line; std::getline(stream, line);) {
    if (!line.empty() && !line.starts_with("CLUSTER: ")) lines.push_back(line);
  }
  return lines;
}

// Such as "2 PENDING (Resources), 8 RUNNING".
std::string tally(const std::vector<std::string>& tasks) {
  std::map<std::string, int> counts;
  for (const std::string& task : tasks) ++counts[task.substr(0, task.find(" (None)"))];
  std::string text;
  for (const auto& [state, count] : counts) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, state);
  return text;
}

// Slurm holds for good a task that a node failed to launch, or that it has requeued too often.
bool never_starts(std::string task) {
  std::ranges::replace(task, '_', ' ');
  const auto says = [&](const char* reason) { return task.find(reason) != std::string::npos; };
  return says("PENDING") && (says("requeued held") || says("JobHoldMaxRequeue") || says("DependencyNeverSatisfied"));
}

// A cluster that does not tell its limits is left to refuse the array.
int within_array_limits(int tasks, const std::string& configuration) {
  for (const std::string_view key : {"\nMaxArraySize", "max_array_tasks"}) {
    const std::size_t equals = configuration.find('=', configuration.find(key));
    if (equals == std::string::npos) continue;
    tasks = int(std::clamp<long>(std::strtol(&configuration[equals + 1], nullptr, 10), 1, tasks));
  }
  return tasks;
}

// Slurm fills in what follows a % anywhere in the path, and has no way to write a backslash.
std::string log_pattern(const fs::path& folder) {
  std::string pattern;
  for (const char letter : folder.native()) {
    if (letter == '\\')
      throw InputError(folder, "has a backslash, which Slurm cannot take", "Give another --out", ErrorCode::usage);
    pattern.append(letter == '%' ? 2 : 1, letter);
  }
  return pattern + "/shard-%a.log";
}

}  // namespace

// The name leads a later run to the tasks of one that was killed, at whatever moment.
Slurm::Slurm(fs::path folder, SlurmOptions options)
    : folder_(std::move(folder)),
      options_(std::move(options)),
      job_name_(fmt::format("rigfit-{:x}", std::uint64_t(digest_of(folder_.native())))) {}

std::optional<std::string> Slurm::users_choice(const std::string& option, const std::string& letter,
                                               const char* variable) const {
  std::optional<std::string> choice;
  if (const char* text = std::getenv(variable)) choice = text;
  bool value_follows = false;
  for (const std::string& word : options_.sbatch_options) {
    if (std::exchange(value_follows, word == option || word == letter)) choice = word;
    if (word.starts_with(option + '=')) choice = word.substr(option.size() + 1);
    if (!letter.empty() && word.starts_with(letter)) choice = word.substr(letter.size());
  }
  return choice;
}

bool Slurm::user_asks_for_gpus() const {
  return users_choice("--gres", "", "SBATCH_GRES").value_or("").find("gpu") != std::string::npos ||
         users_choice("--gpus", "-G", "SBATCH_GPUS") || users_choice("--gpus-per-node", "", "SBATCH_GPUS_PER_NODE") ||
         users_choice("--gpus-per-task", "", "SBATCH_GPUS_PER_TASK");
}

std::vector<std::string> Slurm::on_cluster(std::vector<std::string> command) const {
  std::optional<std::string> clusters = users_choice("--cluster", "", "");
  if (!clusters) clusters = users_choice("--clusters", "-M", "SBATCH_CLUSTERS");
  if (clusters) command.insert(command.begin() + 1, "--clusters=" + *clusters);
  return command;
}

Slurm::Offer Slurm::offer(int tasks, bool wants_gpus) const {
  const std::optional<std::string> chosen = users_choice("--partition", "-p", "SBATCH_PARTITION");
  int most_cpus = 0;
  int most_beside_gpus = 0;
  for (const std::string& line :
       lines_of(ask_slurm(on_cluster({"sinfo", "--all", "--noheader", "--exact", "--format=%R %P %c %G"})))) {
    std::string partition, starred_if_default, resources;
    int cpus = 0;
    std::istringstream(line) >> partition >> starred_if_default >> cpus >> resources;
    if (chosen ? (',' + *chosen + ',').find(',' + partition + ',') == std::string::npos
               : !starred_if_default.ends_with('*'))
      continue;
    most_cpus = std::max(most_cpus, cpus);
    if (resources.find("gpu:") != std::string::npos) most_beside_gpus = std::max(most_beside_gpus, cpus);
  }
  Offer offer{within_array_limits(tasks, run_slurm(on_cluster({"scontrol", "show", "config"})).output), options_.cpus};
  if (wants_gpus) offer.gpus = options_.gpus < 0 ? int(most_beside_gpus > 0) : options_.gpus;
  if (offer.gpus > 0 && most_beside_gpus > 0) most_cpus = most_beside_gpus;
  if (offer.cpus == 0) offer.cpus = most_cpus > 0 ? std::min(kUsualCpus, most_cpus) : kUsualCpus;
  return offer;
}

std::string Slurm::submit(const Offer& offer, const std::vector<std::string>& command) const {
  write_file_atomically(folder_ / "task.sh", kTaskScript);
  std::vector<std::string> words{"sbatch", "--requeue"};
  // Slurm takes only one way of asking for each.
  if (!users_choice("--cpus-per-gpu", "", "SBATCH_CPUS_PER_GPU"))
    words.push_back(fmt::format("--cpus-per-task={}", offer.cpus));
  words.insert(words.end(), options_.sbatch_options.begin(), options_.sbatch_options.end());
  if (offer.gpus > 0 && !user_asks_for_gpus()) {  // only the last --gres counts, so it repeats the user's
    const std::optional<std::string> others = users_choice("--gres", "", "SBATCH_GRES");
    if (others != "none") words.push_back(fmt::format("--gres=gpu:{}{}", offer.gpus, others ? ',' + *others : ""));
  }
  inform(fmt::format("running {}", fmt::join(words, " ")));
  // These come last, so that the user's options cannot replace them.
  words.insert(words.end(), {"--parsable", "--job-name=" + job_name_, fmt::format("--array=0-{}", offer.tasks - 1),
                             "--chdir=" + folder_.string(), "--output=" + log_pattern(folder_), "--open-mode=append",
                             folder_ / "task.sh"});
  words.insert(words.end(), command.begin(), command.end());
  std::string job = ask_slurm(words);
  const std::size_t cluster = job.find(';');
  return cluster == std::string::npos ? job : job.replace(cluster, 1, " on cluster ");
}

void Slurm::wait() const {
  const std::vector<std::string> query =
      on_cluster({"squeue", "--me", "--all", "--noheader", "--array", "--name=" + job_name_, "--format=%T (%r)"});
  double last_answer = wall_time();
  std::string shown;
  for (std::chrono::milliseconds pause = 500ms;; pause = std::min(pause * 11 / 10, kLongestPoll)) {
    const CommandRun run = run_slurm(query);
    const std::vector<std::string> tasks = lines_of(run.output);
    if (run.succeeded && tasks.empty()) return;
    if (run.succeeded) last_answer = wall_time();
    if (wall_time() - last_answer > kControllerPatience) {
      throw std::runtime_error("Slurm does not answer. The next rigfit nightly --slurm goes on from here.");
    }
    if (std::string state = run.succeeded ? tally(tasks) : run.errors; state != shown) {
      inform("Slurm tasks: " + (shown = std::move(state)));
    }
    if (run.succeeded && std::ranges::all_of(tasks, never_starts)) {
      ask_slurm(on_cluster({"scancel", "--me", "--state=PENDING", "--name=" + job_name_}));
    }
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace rigfit::batch
