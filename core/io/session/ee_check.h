#pragma once

#include "core/io/json_input.h"
#include "core/robot/motion.h"

namespace rigfit {

// Where frames give both "T_base_ee" and the joints, throws InputError about `frames` unless the two agree.
void expect_ee_agrees(const Motion& motion, const JsonInput& frames);

}  // namespace rigfit
