#pragma once

#include "core/io/input_log.h"
#include "service/jobs/job.h"

namespace rigfit::batch {

Footprint footprint_of(const InputLog& log, const std::string& input);

// Whether any of its files or folders differs now.
bool has_changed(const Footprint& footprint, const std::string& input);

// Whether the result's file is missing, or something else has written it since.
bool has_changed(const ResultFacts& result, const std::string& out);

}  // namespace rigfit::batch
