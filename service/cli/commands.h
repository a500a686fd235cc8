#pragma once

#include "service/cli/command.h"

namespace rigfit {

// Each is defined in the file of its name.
void declare_pose(Command& root);

}  // namespace rigfit
