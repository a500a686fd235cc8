#pragma once

#include "core/io/json_input.h"
#include "core/markers/robot.h"

namespace rigfit::markers {

Robot read_robot(const JsonInput& document);

// Adds the sections that only a simulation needs.
void read_staging(const JsonInput& document, Robot& robot);

// The arm of config/example_arm.json.
JsonInput example_robot();

}  // namespace rigfit::markers
