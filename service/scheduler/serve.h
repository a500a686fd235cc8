#pragma once

#include "service/batch.h"

namespace rigfit::batch {

ExitStatus serve(const Serving& serving);

}  // namespace rigfit::batch
