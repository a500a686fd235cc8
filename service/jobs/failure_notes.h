#pragma once

#include "service/jobs/job.h"

namespace rigfit::batch {

// Tells the output folder that the input's last run has failed: see core/io/unsolved.h.
void note_failure(const std::string& out, Kind kind, const std::string& input, const std::string& cause,
                  const std::string& error);

// The same for a job that has just ended, unless it is done.
void note_if_failed(const Job& job, const Answer& answer);

}  // namespace rigfit::batch
