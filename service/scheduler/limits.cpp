#include "service/scheduler/limits.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace rigfit::batch {
namespace {

namespace fs = std::filesystem;

// None where the file is missing or says "max" or -1.
std::vector<std::int64_t> numbers_in(const fs::path& file) {
  std::ifstream stream(file);
  std::vector<std::int64_t> numbers;
  for (std::int64_t number = 0; stream >> number && number > 0;) numbers.push_back(number);
  return numbers;
}

void apply_limits_in(const fs::path& group, Resources& resources) {
  std::vector<std::int64_t> quota_and_period;
  for (const char* name : {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"}) {
    for (const std::int64_t number : numbers_in(group / name)) quota_and_period.push_back(number);
  }
  if (quota_and_period.size() == 2) {
    resources.cpu_quota =
        int(std::clamp<std::int64_t>(quota_and_period[0] / quota_and_period[1], 1, resources.cpu_quota));
  }
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    for (const std::int64_t bytes : numbers_in(group / name))
      resources.memory_bytes = std::min(resources.memory_bytes, bytes);
  }
}

}  // namespace

void apply_limits(Resources& resources, const fs::path& root) {
  std::ifstream groups(root / "proc/self/cgroup");
  std::string number, controllers, path;
  while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path)) {
    // A container may see its own group at the top, with the folders of the path missing.
    fs::path group = root / "sys/fs/cgroup" / controllers;
    apply_limits_in(group, resources);
    for (const fs::path& name : fs::path(path).relative_path()) apply_limits_in(group /= name, resources);
  }
  // Not every cluster enforces what it grants.
  if (const char* granted = std::getenv("SLURM_CPUS_PER_TASK")) {
    resources.cpu_quota = int(std::clamp<std::int64_t>(std::strtol(granted, nullptr, 10), 1, resources.cpu_quota));
  }
}

std::int64_t count_memory_kills() {
  std::ifstream counters("/proc/vmstat");
  std::string name;
  for (std::int64_t count = 0; counters >> name >> count;) {
    if (name == "oom_kill") return count;
  }
  return 0;
}

}  // namespace rigfit::batch
