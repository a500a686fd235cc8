#pragma once

#include <string>
#include <vector>

#include "core/depth/device.h"
#include "core/io/json_output.h"
#include "core/io/settings_file.h"
#include "service/bench/inputs.h"

namespace rigfit::bench {

// Every combination of these is timed.
struct Plan {
  std::vector<std::string> methods;
  std::vector<Device> devices;  // the CPU first, if at all
  std::vector<std::string> sources;
  std::vector<int> batches;
  std::vector<int> points;  // empty for each method's own, and a quarter of that
  int seconds = 0;          // spent on each, at least
  bool with_plain = true;
  LoadedSettings settings;
};

// Lists of rows under "throughput", "plain" and "kernels".
Json run_plan(const Plan& plan, const Inputs& inputs);

std::string tables_of(const Json& report);

}  // namespace rigfit::bench
