#include "service/cli/command.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "core/base/parallel.h"
#include "rigfit/version.h"

namespace rigfit {
namespace {

constexpr const char* kExampleHeading = "Example:";

// The commands' own examples go on from these files.
constexpr const char* kFirstSteps = R"(
  rigfit simulate session episode --seed 1
  rigfit calibrate episode --out results
  rigfit simulate scene scene --seed 1
  rigfit pose scene --robot scene/robot.json --out results)";

}  // namespace

Option& Option::required() {
  option_->required()->default_str("");
  return *this;
}

Option& Option::one_of(const std::vector<std::string>& choices) {
  option_->transform(CLI::IsMember(choices, CLI::ignore_case));
  return *this;
}

Option& Option::within(double lowest, double highest) {
  option_->check(CLI::Range(lowest, highest).description(fmt::format("{} to {}", lowest, highest)));
  return *this;
}

Option& Option::comma_separated() {
  option_->delimiter(',')->allow_extra_args(false);
  return *this;
}

Command Command::subcommand(const std::string& name, const std::string& description, const std::string& example) {
  CLI::App* command = app_->get_subcommand_no_throw(name);
  if (!command) command = app_->add_subcommand(name, description)->require_subcommand(0);
  if (!example.empty()) {
    command->footer(kExampleHeading + ("\n  " + example));
    // A group, such as `simulate`, shows the examples of its commands.
    const std::string above = app_->get_footer();
    if (app_->get_parent()) app_->footer((above.empty() ? kExampleHeading : above) + "\n  " + example);
  }
  app_->require_subcommand(1);
  return {command, chosen_};
}

Option Command::option(const std::string& name, Target target, const std::string& help) {
  CLI::Option* option = std::visit([&](auto* value) { return app_->add_option(name, *value, help); }, target);
  option->capture_default_str();
  if (option->get_default_str() == "{}" || option->get_default_str() == "[]") option->default_str("");
  return Option(option);
}

void Command::flag(const std::string& name, bool* target, const std::string& help) {
  app_->add_flag(name, *target, help);
}

void Command::threads_option() {
  threads_ = std::make_shared<int>(0);
  option("--threads", threads_.get(), "CPU threads; 0 takes every core").within(0, 4096);
}

void Command::on_run(std::function<ExitStatus()> action) {
  if (threads_) {
    action = [threads = threads_, action] {
      ExitStatus status = ExitStatus::failure;
      with_threads(*threads, [&] { status = action(); });
      return status;
    };
  }
  app_->callback([chosen = chosen_, action = std::move(action)] { *chosen = action; });
}

ExitStatus run_command_line(int argc, char** argv, const std::function<void(Command&)>& declare) {
  CLI::App app("Calibrates robot rigs without a calibration session.", "rigfit");
  app.set_version_flag("--version", "rigfit " + version());
  app.get_formatter()->enable_footer_formatting(false);
  std::function<ExitStatus()> chosen;
  Command root(&app, &chosen);
  declare(root);
  app.footer(std::string(kExampleHeading) + kFirstSteps);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::done : ExitStatus::bad_input;
  }
  return chosen();
}

}  // namespace rigfit
