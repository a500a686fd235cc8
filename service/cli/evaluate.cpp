#include <memory>

#include "core/io/json_input.h"
#include "service/cli/commands.h"

namespace rigfit {

void add_evaluate_command(Command& root) {
  struct Arguments {
    std::filesystem::path result;
    std::filesystem::path truth;
    std::filesystem::path robot;
    bool json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command = root.subcommand("evaluate", "Show a result's errors against the truth",
                                    "rigfit evaluate results/*/calib_ba.json episode/truth.json");
  command.option("RESULT", &arguments->result, "A calib_ba.json or a robot_state.json").required();
  command.option("TRUTH", &arguments->truth, "The session's truth.json, or the scene's pose.json").required();
  command.option("--robot", &arguments->robot, "The robot.json of a robot_state.json, if it has moved since");
  command.flag("--json", &arguments->json, "Print JSON");
  command.on_run([arguments] {
    if (JsonInput::read(arguments->result).find("joints"))
      return evaluate_scene(arguments->result, arguments->truth, arguments->robot, arguments->json);
    return evaluate_session(arguments->result, arguments->truth, arguments->json);
  });
}

}  // namespace rigfit
