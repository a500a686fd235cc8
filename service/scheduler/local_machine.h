#pragma once

#include <memory>

#include "service/scheduler/machine.h"

namespace rigfit::batch {

// This host, with child processes for workers. While it lives, SIGTERM and SIGINT are requests to stop.
std::unique_ptr<Machine> make_local_machine();

}  // namespace rigfit::batch
