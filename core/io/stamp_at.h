#pragma once

#include "core/io/input_log.h"

namespace rigfit {

// As stamp_of, from the descriptor of a folder, which spares the system the way there.
FileStamp stamp_at(int folder, const char* name);

}  // namespace rigfit
