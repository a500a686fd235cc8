#include <memory>

#include "service/cli/commands.h"

namespace rigfit {

void add_evaluate_command(Command& root) {
  struct Arguments {
    std::filesystem::path result;
    std::filesystem::path truth;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command = root.subcommand("evaluate", "Show a result's errors against the truth",
                                    "rigfit evaluate results/<uuid>/calib_ba.json episode/truth.json");
  command.option("RESULT", &arguments->result, "A calib_ba.json").required();
  command.option("TRUTH", &arguments->truth, "The session's truth.json").required();
  command.flag("--json", &arguments->json, "Print JSON");
  command.on_run([arguments] { return evaluate_session(arguments->result, arguments->truth, arguments->json); });
}

}  // namespace rigfit
