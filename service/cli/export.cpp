#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <atomic>
#include <map>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/io/export/dataset_exports.h"
#include "core/io/export/session_exports.h"
#include "core/io/files.h"
#include "service/cli/commands.h"

namespace rigfit {
namespace {

namespace fs = std::filesystem;
using Results = std::vector<ExportedResult>;

// Past this, two files for each result would take minutes and gigabytes, so they must be asked for.
constexpr std::size_t kMostWithOwnFiles = 1000;

struct Arguments {
  bool names(const std::string& format) const { return std::ranges::count(formats, format) > 0; }

  fs::path results;
  fs::path out;
  std::vector<std::string> formats;
  std::vector<std::string> include;
};

// An earlier export's file must not go on giving poses that are no longer to be had.
bool write_or_remove(const fs::path& file, const TextSource& text) {
  if (text) stream_file_atomically(file, text);
  if (std::error_code error; !text && !fs::remove(file, error) && error && input_exists(file)) {
    throw fs::filesystem_error("cannot remove an outdated export", file, error);
  }
  return bool(text);
}

bool write_or_remove(const fs::path& file, const std::string& text) {
  return write_or_remove(file, text.empty() ? TextSource() : [&](const TextSink& append) { append(text); });
}

void write_dataset_files(const Arguments& arguments, const Results& results) {
  const auto write = [&](const char* name, const TextSource& text) {
    if (write_or_remove(arguments.out / name, text)) fmt::print("{}\n", (arguments.out / name).string());
  };
  if (arguments.names("release")) {
    const fs::path lenses = arguments.out / "intrinsics.json";
    const TextSource lens_text = intrinsics_text(results);
    if (!input_exists(lenses) || is_exported_intrinsics(lenses)) {
      write("intrinsics.json", lens_text);
    } else if (lens_text) {
      throw InputError(lenses, "is not an earlier export, and would be replaced",
                       "Give another --out, or move it away");
    }
    write("cam2base_extrinsics.json", release_text(results));
    write("wrist_only_extrinsics.json", wrist_only_release_text(results));
  }
  if (arguments.names("csv")) write("cameras.csv", camera_table(results));
}

// Returns whether every input that was needed could be read.
bool write_own_files(const Arguments& arguments, const Results& results) {
  std::atomic<int> tables = 0;
  std::atomic<int> launch_files = 0;
  std::vector<std::string> errors(results.size());
  parallel_for(results.size(), [&](std::size_t index) {
    const ExportedResult& result = results[index];
    RecordedRobot robot;
    std::string table;
    try {
      if (!result.views.empty()) robot = read_recorded_robot(result);
      if (arguments.names("wrist")) table = wrist_table(result, robot);
    } catch (const InputError& error) {
      errors[index] = error.what();
    }
    if (arguments.names("wrist")) tables += write_or_remove(arguments.out / "wrist" / (result.name + ".csv"), table);
    if (arguments.names("ros")) {
      launch_files +=
          write_or_remove(arguments.out / "ros" / (result.name + ".launch.yaml"), ros_launch_text(result, robot));
    }
  });
  if (tables > 0) fmt::print("{} ({})\n", (arguments.out / "wrist").string(), tables.load());
  if (launch_files > 0) fmt::print("{} ({})\n", (arguments.out / "ros").string(), launch_files.load());
  std::erase(errors, "");
  for (const std::string& error : errors) spdlog::warn("no wrist poses by row, nor link names for ROS: {}", error);
  return errors.empty() || !arguments.names("wrist");
}

// As in "3 (2 fair, 1 weak)".
std::string counts_text(const std::map<Verdict, std::size_t>& counts) {
  std::size_t sum = 0;
  std::string parts;
  for (const auto& [verdict, count] : counts) {
    parts += fmt::format("{}{} {}", sum > 0 ? ", " : "", count, name_of(verdict));
    sum += count;
  }
  return fmt::format("{} ({})", sum, parts);
}

ExitStatus sum_up(const Results& results) {
  std::size_t cameras = 0;
  std::size_t without_lens = 0;
  std::map<Verdict, std::size_t> left_out;
  std::size_t unreadable = 0;
  for (const ExportedResult& result : results) {
    cameras += result.views.size();
    without_lens += std::ranges::count_if(result.views, [](const auto& view) { return !view.lens; });
    for (const Verdict verdict : result.left_out) ++left_out[verdict];
    unreadable += !result.error.empty();
    if (!result.error.empty()) spdlog::error("{}", result.error);
    if (!result.newer.empty()) {
      spdlog::warn("{} has the same uuid, {}, as the newer {}, which stands for it in the release file", result.file,
                   result.uuid, result.newer);
    }
  }
  spdlog::info("cameras exported: {}, from results: {}", cameras, results.size() - unreadable);
  if (!left_out.empty()) spdlog::info("cameras left out for their verdict: {}; see --include", counts_text(left_out));
  if (without_lens > 0) {
    spdlog::info("cameras whose result records no lens, and that go with their session's own: {}", without_lens);
  }
  return unreadable > 0 ? ExitStatus::bad_input : cameras == 0 ? ExitStatus::untrusted : ExitStatus::done;
}

ExitStatus export_results(Arguments arguments) {
  std::vector<Verdict> verdicts{Verdict::good};
  for (const Verdict verdict : {Verdict::fair, Verdict::weak, Verdict::unchecked}) {
    if (std::ranges::count(arguments.include, name_of(verdict)) > 0) verdicts.push_back(verdict);
  }
  if (std::ranges::count(verdicts, Verdict::weak) > 0) verdicts.push_back(Verdict::fair);
  if (input_exists(arguments.out) && !is_input_folder(arguments.out)) {
    throw InputError(arguments.out, "is not a folder", "Give --out a folder for the exported files");
  }
  const Results results = collect_results(arguments.results, verdicts);
  if (std::ranges::none_of(results, &std::string::empty, &ExportedResult::error)) return sum_up(results);
  if (arguments.out.empty()) {
    arguments.out =
        (is_input_folder(arguments.results) ? arguments.results : arguments.results.parent_path()) / "export";
  }
  const bool formats_were_named = !arguments.formats.empty();
  if (!formats_were_named) arguments.formats = {"release", "csv", "wrist", "ros"};
  write_dataset_files(arguments, results);
  bool is_whole = true;
  if (!formats_were_named && results.size() > kMostWithOwnFiles) {
    spdlog::info("with over {} results, the files of each are written only with --format wrist,ros", kMostWithOwnFiles);
  } else if (arguments.names("wrist") || arguments.names("ros")) {
    is_whole = write_own_files(arguments, results) || !formats_were_named;
  }
  const ExitStatus status = sum_up(results);
  return is_whole ? status : ExitStatus::bad_input;
}

}  // namespace

void add_export_command(Command& root) {
  const auto arguments = std::make_shared<Arguments>();
  Command command = root.subcommand("export", "Write depth results in other tools' formats", "rigfit export results");
  command.option("DIR", &arguments->results, "A folder of results, one result's folder, or a calib_ba.json").required();
  command.option("--out", &arguments->out, "The folder to write to; DIR/export by default");
  command
      .option("--format", &arguments->formats,
              "release: poses and lenses as in DROID's calibration release; csv: a line for each camera; wrist: each "
              "row's wrist pose in the base "
              "frame; ros: static transforms. All by default; the first two past 1,000 results")
      .comma_separated()
      .one_of({"release", "csv", "wrist", "ros"});
  command.option("--include", &arguments->include, "Verdicts to export besides good; weak takes fair too")
      .comma_separated()
      .one_of({"fair", "weak", "unchecked"});
  command.threads_option();
  command.on_run([arguments] { return export_results(*arguments); });
}

}  // namespace rigfit
