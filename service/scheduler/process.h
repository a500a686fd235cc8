#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "service/queue/descriptor.h"

namespace rigfit::batch {

// Collects what a child prints, in memory, so that it needs no disk and never blocks the child.
class Transcript {
 public:
  Transcript();

  int descriptor() const { return file_; }

  // Returns the last `max_bytes`, without trailing line breaks, and forgets everything.
  std::string take(std::size_t max_bytes = 1 << 24) const;

 private:
  Descriptor file_;
};

const std::string& own_program();

struct Launch {
  std::vector<std::string> command;  // a program from PATH and its arguments; there is no shell
  std::vector<int> blocked_signals;
  std::vector<std::string> hidden_variables;  // by how their NAME=value begins
};

pid_t spawn(Launch launch, int input, int output, int errors);

// Waits for it, and returns waitpid's status.
int reap(pid_t child);

struct CommandRun {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

CommandRun run_command(Launch launch);

}  // namespace rigfit::batch
