#pragma once

#include "core/io/json_input.h"
#include "core/markers/robot_state.h"

// These are not in the marker module, so that a dataset's page does not wait for that to load.
namespace rigfit::markers {

// With a `type`, only units that suit such a joint are taken.
Unit read_unit(const JsonInput& name, std::optional<JointType> type);

// A member of robot_state.json's `joints`. Its sigma is NaN if the file gives none.
JointState read_joint_state(const JsonInput& joint, std::optional<JointType> type = {});

}  // namespace rigfit::markers
