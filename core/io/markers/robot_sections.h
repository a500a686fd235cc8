#pragma once

#include "core/io/json_input.h"
#include "core/markers/robot.h"

// The parts of robot.json around the links, for read_robot().
namespace rigfit::markers {

void read_settings(const JsonInput& section, Robot& robot);

void note_unknown_keys(const JsonInput& object, const std::vector<std::string>& known, const std::string& place,
                       Robot& robot);

// Three numbers in the given unit; zeros where the key is missing.
Vector3 vector_or_zero(const JsonInput& object, const std::string& key, const Unit& unit);

}  // namespace rigfit::markers
