#pragma once

#include "service/batch.h"
#include "service/jobs/job.h"

namespace rigfit::batch {

// Checks the options now, so that a mistake in them does not fail every job later. Throws InputError.
Recipes make_recipes(const WorkOptions& options);

}  // namespace rigfit::batch
