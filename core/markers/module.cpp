#include "core/markers/module.h"

#include "core/markers/jobs/jobs.h"

extern "C" const rigfit::markers::Jobs* rigfit_module() {
  using namespace rigfit::markers;
  static constexpr Jobs kJobs{run_pose, run_simulation, run_evaluation, run_study};
  return &kJobs;
}
