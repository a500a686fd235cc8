#pragma once

#include "core/depth/calibration.h"

namespace rigfit::chamfer {

const Method& method();

}  // namespace rigfit::chamfer
