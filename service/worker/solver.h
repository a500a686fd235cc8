#pragma once

#include <functional>
#include <memory>

#include "service/jobs/job.h"

namespace rigfit::batch {

// Takes batches from files to files, in two halves, so that one batch can be read while another is solved.
class Solver {
 public:
  // Solves what was read and writes the results. It gives one answer a job, in their order.
  using Rest = std::function<std::vector<Answer>()>;

  virtual ~Solver() = default;
  virtual Rest read(const Batch& batch) = 0;
};

// `gpu` is -1 for the CPU. Throws if the GPU fails its self-check.
std::unique_ptr<Solver> make_solver(int gpu);

}  // namespace rigfit::batch
