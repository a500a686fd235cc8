#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "core/base/error.h"
#include "core/io/read_faults.h"
#include "service/cli/commands.h"
#include "service/cli/memory.h"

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

}  // namespace

int main(int argc, char** argv) {
  using rigfit::ExitStatus;
  rigfit::plan_memory();
  try {
    spdlog::set_default_logger(spdlog::stderr_color_mt("rigfit"));
    spdlog::set_pattern("%^%l%$: %v");
    return int(rigfit::run_command_line(argc, argv, declare_commands));
  } catch (const rigfit::InputError& error) {
    spdlog::error("{}", error.what());
    return int(ExitStatus::bad_input);
  } catch (const std::filesystem::filesystem_error& error) {
    spdlog::error("{}: cannot be used: {}. Check the path.", error.path1().string(), error.code().message());
    return int(rigfit::is_about_the_path(error.code()) ? ExitStatus::bad_input : ExitStatus::failure);
  } catch (const std::bad_alloc&) {
    spdlog::error("there is not enough memory. Allow more, or use fewer --threads.");
    return int(ExitStatus::failure);
  } catch (const std::exception& error) {
    spdlog::error("{}", error.what());
    return int(ExitStatus::failure);
  }
}
