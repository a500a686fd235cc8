#pragma once

#include "service/batch.h"
#include "service/nightly/state.h"

// `folder` is nightly's own, which every node can reach. It holds the shards.
namespace rigfit::batch {

// Merges the shards of an interrupted run. With Slurm, it first waits for that run's tasks.
void collect_shards(State& state, const std::filesystem::path& folder, const SlurmOptions& options);

// Solves the due inputs as an array job, and submits again what its tasks leave undone.
void solve_on_slurm(State& state, const std::filesystem::path& folder, const SlurmOptions& options,
                    const WorkerOptions& workers);

}  // namespace rigfit::batch
