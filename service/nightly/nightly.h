#pragma once

#include "service/batch.h"

namespace rigfit::batch {

ExitStatus nightly(const Nightly& nightly);

// One Slurm task: solves what is still due in its shard.
ExitStatus run_shard(const std::filesystem::path& shard, const WorkerOptions& workers);

}  // namespace rigfit::batch
