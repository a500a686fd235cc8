#pragma once

#include "core/depth/session.h"
#include "core/io/read_context.h"
#include "rigfit/recording.h"

namespace rigfit {

// It passes through the reader of session.json, and so meets the same checks. The session shares the images.
Session open_recording(const Recording& recording, const ReadContext& context);

}  // namespace rigfit
