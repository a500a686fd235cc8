#include <malloc.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "core/base/error.h"
#include "service/cli/commands.h"

namespace {

void declare_commands(rigfit::Command& root) {
  rigfit::add_calibrate_command(root);
  rigfit::add_measure_command(root);
  rigfit::add_export_command(root);
  rigfit::add_pose_command(root);
  rigfit::add_report_command(root);
  rigfit::add_simulate_session_command(root);
  rigfit::add_simulate_scene_command(root);
  rigfit::add_evaluate_command(root);
  rigfit::add_batch_commands(root);
  rigfit::add_bench_command(root);
  rigfit::add_doctor_command(root);
  rigfit::add_study_command(root);
}

// By default the allocator returns each freed image to the system, and the next one pays for its pages again.
void keep_freed_memory() {
  constexpr int kMebibyte = 1 << 20;
  mallopt(M_MMAP_THRESHOLD, 16 * kMebibyte);
  mallopt(M_TRIM_THRESHOLD, 64 * kMebibyte);
  mallopt(M_TOP_PAD, 8 * kMebibyte);
}

}  // namespace

int main(int argc, char** argv) {
  using rigfit::ExitStatus;
  keep_freed_memory();
  try {
    spdlog::set_default_logger(spdlog::stderr_color_mt("rigfit"));
    spdlog::set_pattern("%^%l%$: %v");
    return int(rigfit::run_command_line(argc, argv, declare_commands));
  } catch (const rigfit::InputError& error) {
    spdlog::error("{}", error.what());
    return int(ExitStatus::bad_input);
  } catch (const std::exception& error) {
    spdlog::error("{}", error.what());
    return int(ExitStatus::failure);
  }
}
