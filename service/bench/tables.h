#pragma once

#include <string>

#include "core/io/json_output.h"

namespace rigfit::bench {

// What `run_plan` gave, as text.
std::string tables_of(const Json& report);

}  // namespace rigfit::bench
