#include "core/report/module.h"

#include <algorithm>
#include <mutex>

#include "core/base/parallel.h"
#include "core/io/calibration_file.h"
#include "core/io/keyed_json.h"
#include "core/io/result_folder.h"
#include "core/report/dataset.h"
#include "core/report/session/session_report.h"
#include "rigfit/error.h"

namespace rigfit::report {
namespace {

namespace fs = std::filesystem;

fs::path report_result(const fs::path& file, const ReadContext& reading) {
  std::error_code error;
  const fs::file_time_type solved = fs::last_write_time(file, error);
  if (file.filename() == kCalibrationFileName) {
    write_session_report(file, reading);
  } else {
    load_module<SceneReports>("scene_report").write(file);
  }
  // The report would be newer than the new result, and pass for its own from then on.
  if (fs::last_write_time(file, error) != solved) {
    remove_outdated_reports(file);
    throw InputError(file, "was written again while its report was being made", "Run rigfit report once more",
                     ErrorCode::outdated);
  }
  return file.parent_path() / kReportPage;
}

void report_results_under(const fs::path& folder, bool again, const Progress& progress) {
  std::vector<fs::path> files = find_results(folder);
  if (!again && std::ranges::all_of(files, has_report)) return;
  files = without_replaced(files);
  if (!again) std::erase_if(files, has_report);
  // The reports link to it only if it is there.
  if (!files.empty() && !has_dataset_page(folder)) write_dataset_page(folder);
  JsonCache cache;
  std::mutex mutex;
  std::size_t ended = 0;
  parallel_for(files.size(), [&](std::size_t index) {
    std::string error;
    try {
      // With one thread each, a thread that waits cannot start yet another session and hold both in memory.
      with_threads(1, [&] { report_result(files[index], {.cache = &cache}); });
    } catch (const std::exception& fault) {
      error = fault.what();
    }
    const std::scoped_lock lock(mutex);
    progress(++ended, files.size(), error);
  });
}

}  // namespace

extern "C" const Reports* rigfit_module() {
  static constexpr Reports kReports{report_result, report_results_under, write_dataset_page};
  return &kReports;
}

}  // namespace rigfit::report
