#pragma once

#include "core/markers/module.h"

namespace rigfit::markers {

PoseOutcome run_pose(const PoseJob& job);

}  // namespace rigfit::markers
