#pragma once

namespace rigfit {

// Sets up the allocator, and keeps the threads' share of a limited address space (`ulimit -v`) small. Call it first.
void plan_memory();

}  // namespace rigfit
