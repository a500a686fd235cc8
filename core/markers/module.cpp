#include "core/markers/module.h"

#include "core/markers/jobs/pose_job.h"

extern "C" const rigfit::markers::Jobs* rigfit_module() {
  using namespace rigfit::markers;
  static constexpr Jobs kJobs{run_pose};
  return &kJobs;
}
