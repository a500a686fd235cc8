#pragma once

#include "service/batch.h"

namespace rigfit::batch {

constexpr int kOutOfMemory = 4;  // a worker's exit status

// A worker process: it solves the batches that come on standard input. Any fault but bad input or a full disk ends it,
// since a CUDA error spoils the whole process.
ExitStatus work(const Errand& errand);

// A line for each GPU, with its number and its free bytes.
ExitStatus print_gpus();

// Reads the sessions under a folder as a worker would, and solves none. No worker can be faster than this.
ExitStatus only_read(const Errand& errand);

}  // namespace rigfit::batch
