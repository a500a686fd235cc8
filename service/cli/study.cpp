#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <cmath>
#include <limits>
#include <memory>

#include "core/pipeline/markers/module.h"
#include "service/cli/commands.h"

namespace rigfit {
namespace {

struct Arguments {
  markers::StudyJob job;
};

std::string figures(const markers::ErrorSummary& errors) {
  return std::isnan(errors.median) ? "-"
                                   : fmt::format("{:.4f} / {:.4f} / {:.3f}", errors.median, errors.mean, errors.worst);
}

ExitStatus study_cameras(const Arguments& arguments) {
  const std::vector<markers::StudyRow> rows = markers::jobs().study(arguments.job);
  constexpr const char* kRow = "{:>7} {:>5} {:>7} {:>8} {:>15}  {:<27} {}\n";
  const auto percent = [](double share) { return fmt::format("{:.1f}%", 100 * share); };
  fmt::print(kRow, "cameras", "runs", "known", "trusted", "wrongly trusted", "deg: median / mean / worst",
             "mm: median / mean / worst");
  for (const markers::StudyRow& row : rows) {
    fmt::print(kRow, row.cameras, row.runs, percent(row.known_share), percent(row.trusted_share), row.broken_promises,
               figures(row.degrees), figures(row.millimetres));
  }
  spdlog::info("camera_study.csv and camera_study.svg are in {}", arguments.job.out.string());
  return ExitStatus::done;
}

}  // namespace

void add_study_command(Command& root) {
  const auto arguments = std::make_shared<Arguments>();
  markers::StudyJob& job = arguments->job;
  Command command = root.subcommand("study", "See how a choice changes the accuracy")
                        .subcommand("cameras", "Solve marker scenes with subsets of three up to all cameras",
                                    "rigfit study cameras scene --robot scene/robot.json --out study");
  command.option("SCENE", &job.scenes, "Folders that hold their truth in pose.json; without any, scenes are simulated");
  command.option("--robot", &job.robot, "A robot.json; simulations default to the example arm");
  command.option("--out", &job.out, "Where the table and the box plot go");
  command.option("--method", &job.method, "As for pose");
  command.option("--scenes", &job.simulated_scenes, "How many to simulate").within(1, 10'000);
  command.option("--kind", &job.kind, "As for simulate scene");
  command.option("--seed", &job.seed, "Of the first simulated scene").within(0, std::numeric_limits<int>::max());
  command.threads_option();
  command.on_run([arguments] { return study_cameras(*arguments); });
}

}  // namespace rigfit
