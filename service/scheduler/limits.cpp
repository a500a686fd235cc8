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

// Zero where there is none.
std::int64_t number_in_variable(const char* name) {
  const char* text = std::getenv(name);
  return text ? std::max(0L, std::strtol(text, nullptr, 10)) : 0;
}

// Not every cluster enforces what it grants, and some do so by killing the job. Memory is in MiB, and 0 means all.
void apply_slurm_grant(Resources& resources) {
  const std::int64_t node_cpus = number_in_variable("SLURM_CPUS_ON_NODE");
  for (const std::int64_t cpus : {number_in_variable("SLURM_CPUS_PER_TASK"), node_cpus}) {
    if (cpus > 0) resources.cpu_quota = int(std::min<std::int64_t>(resources.cpu_quota, cpus));
  }
  for (const std::int64_t memory :
       {number_in_variable("SLURM_MEM_PER_NODE"), number_in_variable("SLURM_MEM_PER_CPU") * node_cpus,
        number_in_variable("SLURM_MEM_PER_GPU") * number_in_variable("SLURM_GPUS_ON_NODE")}) {
    if (memory > 0) resources.memory_bytes = std::min(resources.memory_bytes, memory << 20);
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
  apply_slurm_grant(resources);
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
