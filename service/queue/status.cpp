#include "service/queue/status.h"

#include "service/jobs/messages.h"
#include "service/queue/serve_lock.h"

namespace rigfit::batch {
namespace {

constexpr double kRateSeconds = 300;
constexpr int kRateJobs = 1000;
constexpr int kMaxCauses = 20;

// Over the latest jobs up to now, so that it falls when nothing finishes.
double recent_rate(Database& database) {
  const double now = wall_time();
  double rate = 0;
  database.each(
      "SELECT count(*), min(started) FROM (SELECT started FROM jobs WHERE finished > ? ORDER BY finished DESC LIMIT ?)",
      {now - kRateSeconds, kRateJobs},
      [&](const Database::Row& row) { rate = row.real(0) / std::max(now - row.real(1), 1e-3); });
  return rate;
}

Progress count_jobs(Database& database) {
  const auto in = [&](const char* state) {
    return database.number("SELECT count(*) FROM jobs INDEXED BY jobs_in_order WHERE state = ?", {state});
  };
  return {.queued = in("queued"),
          .running = in("running"),
          .done = in("done"),
          .failed = in("failed"),
          .cancelled = in("cancelled"),
          .untrusted = database.number(
              "SELECT count(*) FROM jobs INDEXED BY untrusted_jobs WHERE state = 'done' AND trusted = 0"),
          .jobs_per_second = recent_rate(database)};
}

std::vector<FailureGroup> group_failures(Database& database) {
  std::vector<FailureGroup> groups;
  database.each(R"(SELECT causes.cause, size, id, input FROM jobs JOIN (
                     SELECT cause, count(*) AS size, min(id) AS example FROM jobs INDEXED BY failed_jobs
                     WHERE state = 'failed' GROUP BY cause ORDER BY size DESC LIMIT ?
                   ) AS causes ON id = example ORDER BY size DESC, id)",
                {kMaxCauses}, [&](const Database::Row& row) {
                  groups.push_back({row.text(0), row.integer(1), row.integer(2), row.text(3)});
                });
  return groups;
}

}  // namespace

std::optional<double> Progress::seconds_left() const {
  if (left() == 0) return 0;
  return jobs_per_second > 0 ? std::optional(double(left()) / jobs_per_second) : std::nullopt;
}

Progress read_progress(Queue& queue) {
  Progress progress;
  queue.database().read([&] { progress = count_jobs(queue.database()); });
  return progress;
}

Status read_status(Queue& queue) {
  Database& database = queue.database();
  Status status{.served = is_served(database.file())};
  database.read([&] {
    status.progress = count_jobs(database);
    status.failures = group_failures(database);
    if (!status.served) return;
    database.each("SELECT name, workers, fault FROM devices ORDER BY name", {}, [&](const Database::Row& row) {
      status.devices.push_back({row.text(0), row.integer(1), row.text(2)});
    });
  });
  if (!status.served) status.progress.jobs_per_second = 0;
  return status;
}

}  // namespace rigfit::batch
