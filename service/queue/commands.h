#pragma once

#include "service/batch.h"

// The commands that need no supervisor.
namespace rigfit::batch {

ExitStatus submit(const Submission& submission);
ExitStatus status(const Request& request);
ExitStatus wait(const Request& request);
ExitStatus cancel(const Request& request);
ExitStatus retry(const Request& request);
ExitStatus logs(const Request& request);

}  // namespace rigfit::batch
