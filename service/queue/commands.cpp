#include "service/queue/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <thread>

#include "core/base/error.h"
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
  for (const std::string& name : request.jobs.empty() ? std::vector<std::string>{"/"} : request.jobs) {
    JobId id = 0;
    const bool is_number =
        !name.empty() && std::from_chars(name.data(), name.data() + name.size(), id).ptr == name.data() + name.size();
    bool found = false;
    const auto add = [&](const Database::Row& row) {
      jobs[row.integer(0)] |= is_number;
      found = true;
    };
    if (is_number) {
      database.each("SELECT id FROM jobs WHERE id = ?", {id}, add);
    } else if (!name.empty()) {
      const auto inside = [](const std::filesystem::path& folder) { return (folder / "").string(); };
      database.each("SELECT id FROM jobs WHERE instr(input || '/', ?) = 1 OR instr(real_input || '/', ?) = 1",
                    {inside(whole_path(name)), inside(std::filesystem::weakly_canonical(whole_path(name)))}, add);
    }
    if (!found && !request.jobs.empty()) {
      throw InputError(request.queue, fmt::format("has no job \"{}\"", name),
                       "Give a job's number, or the path of its input or of a folder above");
    }
  }
  return jobs;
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
  const ServeLock lock(request.queue);
  ProgressDisplay display(queue);
  bool was_served = true;
  while (!queue.is_idle()) {
    const bool served = lock.is_held_by_another();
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
  const auto print_entry = [](const Database::Row& entry) {
    fmt::print("{} {}\n", time_text(entry.real(0)), printable(entry.text(1)));
  };
  int shown = 0;
  for (const auto& [job, by_number] : named_jobs(database, request)) {
    database.each(
        "SELECT id, state, input FROM jobs WHERE id = ? AND (state = 'failed' OR ?)", {job, int(!request.jobs.empty())},
        [&](const Database::Row& row) {
          fmt::print("{}job {}, {}: {}\n", shown++ ? "\n" : "", row.integer(0), row.text(1), printable(row.text(2)));
          database.each("SELECT time, text FROM logs WHERE job = ? ORDER BY rowid", {row.integer(0)}, print_entry);
        });
  }
  if (shown == 0) inform("no job has failed; name a job or a path to see its log");
  return ExitStatus::done;
}

}  // namespace rigfit::batch
