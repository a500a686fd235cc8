#include "service/nightly/nightly.h"
#include "service/queue/commands.h"
#include "service/scheduler/serve.h"
#include "service/worker/worker.h"

namespace rigfit::batch {
namespace {

ExitStatus run_errand(const Errand& errand) {
  if (errand.list_gpus) return print_gpus();
  if (!errand.read.empty()) return only_read(errand);
  return errand.shard.empty() ? work(errand) : run_shard(errand.shard, errand.workers);
}

}  // namespace

extern "C" const Commands* rigfit_module() {
  static const Commands commands{submit, serve, status, wait, cancel, retry, logs, nightly, run_errand};
  return &commands;
}

}  // namespace rigfit::batch
