#pragma once

#include "service/batch.h"

namespace rigfit::batch {

// A worker process: it solves the batches that come on standard input. Any fault but bad input or a full disk ends it,
// since a CUDA error spoils the whole process.
ExitStatus work(const Errand& errand);

// A line for each GPU, with its number and its free bytes.
ExitStatus print_gpus();

}  // namespace rigfit::batch
