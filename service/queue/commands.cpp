#include "service/queue/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <thread>

#include "rigfit/error.h"
#include "service/jobs/discovery.h"
#include "service/jobs/messages.h"
#include "service/jobs/recipes.h"
#include "service/queue/progress_display.h"
#include "service/queue/serve_lock.h"

namespace rigfit::batch {
namespace {

using namespace std::chrono_literals;

// The jobs that a request names, or all of them, each with whether it was named by its number.
std::map<JobId, bool> named_jobs(Database& database, const Request& request) {
  std::map<JobId, bool> jobs;
  std::set<std::string> unmatched(request.jobs.begin(), request.jobs.end());
  std::multimap<std::string, std::string, std::less<>> names;  // by the folder that each stands for
  if (request.jobs.empty()) names.emplace("/", "");
  for (const std::string& name : request.jobs) {
    if (name.empty()) continue;
    if (JobId id = 0; std::from_chars(name.data(), name.data() + name.size(), id).ptr != name.data() + name.size()) {
      names.emplace(whole_path(name), name);
      names.emplace(std::filesystem::weakly_canonical(whole_path(name)), name);
    } else if (database.number("SELECT 1 FROM jobs WHERE id = ?", {id}) != 0) {
      jobs[id] = true;
      unmatched.erase(name);
    }
  }
  // One pass serves all paths, since a shell's * may name every job.
  const auto match = [&](const Database::Row& row) {
    for (const std::string& input : {row.text(1), row.text(2)}) {
      for (const std::string_view folder : up_to_the_root(input)) {
        for (auto [entry, end] = names.equal_range(folder); entry != end; ++entry) {
          jobs.emplace(row.integer(0), false);
          unmatched.erase(entry->second);
        }
      }
    }
  };
  if (!names.empty()) database.each("SELECT id, input, real_input FROM jobs", {}, match);
  if (unmatched.empty()) return jobs;
  throw InputError(request.queue, fmt::format("has no job \"{}\"", *unmatched.begin()),
                   "Give a job's number, or the path of its input or of a folder above");
}

// `change` returns whether it applied to the job. Returns how many it applied to.
int steer(const Request& request, const char* what, const std::function<bool(Queue&, JobId, bool by_number)>& change) {
  Queue queue(request.queue, Queue::Missing::refuse);
  Database& database = queue.database();
  int changed = 0;
  database.write([&] {
    for (const auto& [job, by_number] : named_jobs(database, request)) {
      if (!change(queue, job, by_number)) continue;
      queue.add_to_log(job, what);
      ++changed;
    }
  });
  fmt::print("{} {}\n", changed, what);
  return changed;
}

}  // namespace

ExitStatus submit(const Submission& submission) {
  const Recipes recipes = make_recipes(submission.work);
  const Found found = find_inputs(submission.paths, recipes.session.out);
  const std::vector<Input>& inputs = found.inputs;
  Queue queue(submission.queue, Queue::Missing::create);
  queue.upgrade();
  queue.recognise_moves(inputs, recipes.session.out);
  const std::set<JobId> outdated = queue.find_outdated(inputs, recipes.session.out);
  Submitted submitted;
  queue.database().write([&] { submitted = queue.submit(inputs, recipes, submission.priority, outdated); });
  const auto scenes = std::ranges::count(inputs, Kind::scene, &Input::kind);
  fmt::print("sessions: {}, scenes: {}; {} queued, {} already in the queue\n", std::ssize(inputs) - scenes, scenes,
             submitted.queued, submitted.known);
  return report_unlisted(found.unlisted) ? ExitStatus::bad_input : ExitStatus::done;
}

ExitStatus status(const Request& request) {
  Queue queue(request.queue, Queue::Missing::refuse);
  const Status now = read_status(queue);
  fmt::print("{}", request.json ? status_json(now) : status_text(now));
  return ExitStatus::done;
}

ExitStatus wait(const Request& request) {
  Queue queue(request.queue, Queue::Missing::refuse);
  ProgressDisplay display(queue);
  bool was_served = true;
  while (!queue.is_idle()) {
    const bool served = is_served(request.queue);
    if (std::exchange(was_served, served) && !served) warn("nothing is serving this queue; start rigfit serve");
    display.update();
    std::this_thread::sleep_for(100ms);
  }
  return display.conclude().failed > 0 ? ExitStatus::failure : ExitStatus::done;
}

ExitStatus cancel(const Request& request) {
  steer(request, "cancelled", [](Queue& queue, JobId job, bool) { return queue.cancel(job); });
  return ExitStatus::done;
}

ExitStatus retry(const Request& request) {
  if (steer(request, "queued again", &Queue::retry) == 0) {
    inform("to run a done job again, give its number, which rigfit logs PATH shows");
  }
  return ExitStatus::done;
}

ExitStatus logs(const Request& request) {
  Queue queue(request.queue, Queue::Missing::refuse);
  Database& database = queue.database();
  int shown = 0;
  for (const auto& [job, by_number] : named_jobs(database, request)) {
    std::string text;
    const auto add_entry = [&](const Database::Row& entry) {
      text += fmt::format("{} {}\n", time_text(entry.real(0)), entry.text(1));
    };
    database.each(
        "SELECT id, state, input FROM jobs WHERE id = ? AND (state = 'failed' OR ?)", {job, int(!request.jobs.empty())},
        [&](const Database::Row& row) {
          text = fmt::format("{}job {}, {}: {}\n", shown++ ? "\n" : "", row.integer(0), row.text(1), row.text(2));
          database.each("SELECT time, text FROM logs WHERE job = ? ORDER BY rowid", {row.integer(0)}, add_entry);
        });
    // Not during the query: a pager may stall this for hours, and the write-ahead log grows while any query is open.
    fmt::print("{}", printable(text));
  }
  if (shown == 0) inform("no job has failed; name a job or a path to see its log");
  return ExitStatus::done;
}

}  // namespace rigfit::batch
