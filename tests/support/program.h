#pragma once

#include <string>
#include <vector>

namespace rigfit::test {

struct ProgramRun {
  int status = 0;  // 128 plus the signal's number if one ended it
  std::string out;
  std::string err;
};

// Runs the built rigfit with an empty environment, but for the given NAME=value entries.
ProgramRun run_rigfit(std::vector<std::string> arguments, std::vector<std::string> environment = {});

}  // namespace rigfit::test
