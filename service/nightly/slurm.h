#pragma once

#include <optional>

#include "service/batch.h"

namespace rigfit::batch {

// Runs array jobs through Slurm's commands. `folder` is one that every node can reach. It is the tasks' working folder
// and holds their logs.
class Slurm {
 public:
  // What an array may ask for where the user's options send it.
  struct Offer {
    int tasks = 0;
    int cpus = 0;
    int gpus = 0;
  };

  Slurm(std::filesystem::path folder, SlurmOptions options);

  // Fills in the cores and GPUs that the user left open. These two throw InputError if Slurm refuses.
  Offer offer(int tasks, bool wants_gpus) const;
  // Task N runs `command --shard shard-N.db`. Returns the job's number.
  std::string submit(const Offer& offer, const std::vector<std::string>& command) const;

  // Returns once the folder has no task left, even of an earlier run.
  void wait() const;

 private:
  // What sbatch will take for an option, from --sbatch or else from the environment.
  std::optional<std::string> users_choice(const std::string& option, const std::string& letter,
                                          const char* variable) const;
  bool user_asks_for_gpus() const;
  std::vector<std::string> on_cluster(std::vector<std::string> command) const;

  std::filesystem::path folder_;
  SlurmOptions options_;
  std::string job_name_;
};

}  // namespace rigfit::batch
