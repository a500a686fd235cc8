#pragma once

#include "core/io/json_input.h"
#include "core/markers/robot.h"

namespace rigfit::markers {

Robot read_robot(const JsonInput& document);

// Adds the sections that only a simulation needs.
void read_staging(const JsonInput& document, Robot& robot);

// Only photos need this: corners from another detector may have any ids.
void require_ids_in_dictionary(const Robot& robot, const std::filesystem::path& file);

// The arm of config/example_arm.json.
JsonInput example_robot();

// Replaces robot.json's `method`, unless the name is empty.
void choose_method(const std::string& name, Robot& robot);

}  // namespace rigfit::markers
