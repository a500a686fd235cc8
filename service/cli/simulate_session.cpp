#include <fmt/format.h>

#include <limits>

#include "core/io/depth/droid_writer.h"
#include "core/io/depth/limits.h"
#include "core/simulate/session/simulated_session.h"
#include "service/cli/commands.h"

namespace rigfit {

void add_simulate_session_command(Command& root) {
  struct Arguments {
    std::filesystem::path out;
    SessionRecipe recipe;
    bool stereo = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  std::string kinds_help = "What is special about it";
  for (const SessionKind& kind : session_kinds()) kinds_help += fmt::format("\n{}: {}", kind.name, kind.description);

  Command command = root.subcommand("simulate", "Make an input with known truth")
                        .subcommand("session", "Write a DROID episode with depth, and its truth.json",
                                    "rigfit simulate session episode --seed 1");
  SessionRecipe& recipe = arguments->recipe;
  command.option("OUT", &arguments->out, "A new or empty folder").required();
  command.option("--seed", &recipe.seed, "The same seed gives the same session")
      .within(0, std::numeric_limits<int>::max());
  command.option("--kind", &recipe.kind, kinds_help);
  command.option("--width", &recipe.width, "Of the depth or of one eye, in pixels; DROID records at 1280")
      .within(160, 4096);
  command.option("--rows", &recipe.rows, "Of trajectory.h5").within(2, 100'000);
  command.option("--every", &recipe.every, "Write depth for one row in this many").within(1, 100'000);
  command.option("--cameras", &recipe.cameras, "One on the wrist, and the others fixed").within(3, kMaxSessionCameras);
  command.option("--noise", &recipe.noise, "Times the depth noise of a good stereo network").within(0, 10);
  command.flag("--stereo", &arguments->stereo,
               "Write side-by-side videos of every row, as in the download, and no depth");
  command.on_run([arguments] {
    const SimulatedSession simulated = simulate_session(arguments->recipe);
    write_droid_session(arguments->out, simulated.session, simulated.truth,
                        arguments->stereo ? simulated.stereo_pair : nullptr);
    fmt::print("{}\n", arguments->out.string());
    return ExitStatus::done;
  });
}

}  // namespace rigfit
