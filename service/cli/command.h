#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace rigfit {

enum class ExitStatus { done = 0, failure = 1, bad_input = 2, untrusted = 3 };

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option& required();
  Option& one_of(const std::vector<std::string>& choices);
  Option& within(double lowest, double highest);
  Option& comma_separated();

 private:
  CLI::Option* option_;
};

// A command's arguments and action. It keeps CLI11, which is slow to compile, in one file.
class Command {
 public:
  using Target = std::variant<int*, double*, std::string*, std::filesystem::path*, std::vector<int>*,
                              std::vector<std::string>*, std::vector<std::filesystem::path>*>;

  Command(CLI::App* app, std::function<ExitStatus()>* chosen) : app_(app), chosen_(chosen) {}

  // A second call with the same name returns the same command, so that several files can add to `simulate`.
  Command subcommand(const std::string& name, const std::string& description, const std::string& example = "");

  // A name without dashes is positional. The target's present value is shown as the default.
  Option option(const std::string& name, Target target, const std::string& help);
  void flag(const std::string& name, bool* target, const std::string& help);

  // Adds --threads, to which the action's parallel loops are then held.
  void threads_option();

  // The action must keep the targets alive.
  void on_run(std::function<ExitStatus()> action);

 private:
  CLI::App* app_;
  std::function<ExitStatus()>* chosen_;
  std::shared_ptr<int> threads_;
};

// Parses the arguments against the commands that `declare` adds, and runs the chosen one.
ExitStatus run_command_line(int argc, char** argv, const std::function<void(Command&)>& declare);

}  // namespace rigfit
