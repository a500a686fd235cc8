#pragma once

#include <filesystem>

#include "service/scheduler/machine.h"

namespace rigfit::batch {

// Lowers the CPU quota and the memory to the tightest limits of this process's cgroups, version 1 or 2, and of those
// above them, and to what Slurm has granted. `root` is where /proc and /sys are.
void apply_limits(Resources& resources, const std::filesystem::path& root = "/");

// How many processes the kernel has killed for lack of memory, in any cgroup.
std::int64_t count_memory_kills();

}  // namespace rigfit::batch
