#pragma once

#include "core/terms/depth/match_term.h"

// The per-point work on one float at a time: a CUDA thread, or plain host code.
namespace rigfit::surface::scalar {

using namespace lanes;

#include "core/terms/depth/match_point-inl.h"

}  // namespace rigfit::surface::scalar
