#include "service/queue/status.h"

#include "service/jobs/messages.h"
#include "service/jobs/wire.h"
#include "service/queue/serve_lock.h"

namespace rigfit::batch {
namespace {

constexpr double kRateSeconds = 300;
constexpr int kRateJobs = 1000;
constexpr int kMaxCauses = 20;

// Over the time in which the latest jobs ran. That of the running ones counts too, so it falls when nothing finishes.
double recent_rate(Database& database) {
  const double now = wall_time();
  double busy = 0;
  double counted_from = now;
  const auto add_span = [&](double start, double end) {
    busy += std::max(0.0, std::min(end, counted_from) - start);
    counted_from = std::min(counted_from, start);
  };
  database.each("SELECT started FROM jobs INDEXED BY jobs_in_order WHERE state = 'running'", {},
                [&](const Database::Row& row) { add_span(std::max(row.real(0), now - kRateSeconds), now); });
  int jobs = 0;
  database.each("SELECT started, finished FROM jobs WHERE finished > ? ORDER BY finished DESC LIMIT ?",
                {now - kRateSeconds, kRateJobs}, [&](const Database::Row& row) {
                  add_span(row.real(0), row.real(1));
                  ++jobs;
                });
  return jobs / std::max(busy, 1e-3);
}

// A queue has this table once it has been served.
std::vector<Stall> read_stalls(Database& database) {
  std::vector<Stall> stalls;
  if (database.number("SELECT 1 FROM sqlite_schema WHERE name = 'stalls'") == 0) return stalls;
  database.each(R"(SELECT out, error FROM stalls WHERE EXISTS (
                     SELECT 1 FROM jobs WHERE state IN ('queued', 'running') AND out = stalls.out) ORDER BY out)",
                {}, [&](const Database::Row& row) { stalls.push_back({row.text(0), row.text(1)}); });
  return stalls;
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
          .jobs_per_second = recent_rate(database),
          .stalls = read_stalls(database)};
}

std::vector<FailureGroup> group_failures(Database& database) {
  std::vector<FailureGroup> groups;
  // A queue of format 2 can be watched while an earlier rigfit serves it, but its answers cannot be decoded.
  const std::string sql = R"(
    SELECT causes.cause, size, id, input,
           (SELECT content FROM answers, pragma_user_version WHERE job = id AND user_version > 2)
    FROM jobs JOIN (
      SELECT cause, count(*) AS size, min(id) AS example FROM jobs INDEXED BY failed_jobs
      WHERE state = 'failed' GROUP BY cause ORDER BY size DESC LIMIT ?
    ) AS causes ON id = example ORDER BY size DESC, id)";
  database.each(sql, {kMaxCauses}, [&](const Database::Row& row) {
    groups.push_back({row.text(0), row.integer(1), row.integer(2), row.text(3), decode<Answer>(row.text(4)).text});
  });
  return groups;
}

}  // namespace

std::optional<double> Progress::seconds_left() const {
  if (left() == 0) return 0;
  return jobs_per_second > 0 && stalls.empty() ? std::optional(double(left()) / jobs_per_second) : std::nullopt;
}

Progress read_progress(Queue& queue) {
  Progress progress;
  queue.database().read([&] { progress = count_jobs(queue.database()); });
  return progress;
}

Status read_status(Queue& queue) {
  Database& database = queue.database();
  const bool served = is_served(database.file());
  Status status{.served = true};
  database.read([&] {
    status.progress = count_jobs(database);
    status.failures = group_failures(database);
    database.each("SELECT name, workers, fault FROM devices ORDER BY name", {}, [&](const Database::Row& row) {
      status.devices.push_back({row.text(0), row.integer(1), row.text(2)});
    });
  });
  return served ? status : unserved(status);
}

Status unserved(Status status) {
  status.served = false;
  status.devices.clear();
  status.progress.jobs_per_second = 0;
  return status;
}

}  // namespace rigfit::batch
