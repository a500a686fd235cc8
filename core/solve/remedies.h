#pragma once

#include "core/solve/attempt.h"

namespace rigfit::surface {

// The plan with the first remedy that its attempt calls for, if there is any. Each narrows it, so they come to an end.
std::optional<Plan> next_plan(const Plan& plan, const Attempt& attempt);

}  // namespace rigfit::surface
