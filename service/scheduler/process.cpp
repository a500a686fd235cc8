#include "service/scheduler/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

namespace rigfit::batch {

Transcript::Transcript() : file_(memfd_create("transcript", MFD_CLOEXEC), "a file in memory") {
  fcntl(file_, F_SETFL, O_APPEND);
}

std::string Transcript::take(std::size_t max_bytes) const {
  const off_t size = lseek(file_, 0, SEEK_END);
  if (size <= 0) return "";
  std::string text(std::min<std::size_t>(size, max_bytes), '\0');
  if (pread(file_, text.data(), text.size(), size - std::ssize(text)) < 0 || ftruncate(file_, 0) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot read a child's output");
  }
  return text.erase(text.find_last_not_of('\n') + 1);
}

const std::string& own_program() {
  static const std::string program = std::filesystem::read_symlink("/proc/self/exe");
  return program;
}

pid_t spawn(Launch launch, int input, int output, int errors) {
  std::signal(SIGCHLD, SIG_DFL);  // our own parent may have left it ignored, and then no child can be waited for
  std::vector<char*> words(launch.command.size() + 1, nullptr);
  std::ranges::transform(launch.command, words.begin(), [](std::string& word) { return word.data(); });
  std::vector<char*> variables;
  for (char** variable = environ; *variable; ++variable) {
    const auto hides = [&](const std::string& start) { return std::string_view(*variable).starts_with(start); };
    if (std::ranges::none_of(launch.hidden_variables, hides)) variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (int target = 0; const int source : {input, output, errors})
    posix_spawn_file_actions_adddup2(&streams, source, target++);
  sigset_t mask;
  sigemptyset(&mask);
  for (const int signal : launch.blocked_signals) sigaddset(&mask, signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &streams, &attributes, words.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + launch.command[0]);
  return child;
}

int reap(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot wait for a child");
  }
  return status;
}

CommandRun run_command(Launch launch) {
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC), "/dev/null");
  const Transcript output;
  const Transcript errors;
  const int status = reap(spawn(std::move(launch), nothing, output.descriptor(), errors.descriptor()));
  return {status == 0, output.take(), errors.take()};
}

}  // namespace rigfit::batch
