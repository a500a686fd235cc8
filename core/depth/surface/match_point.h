#pragma once

#include "core/depth/surface/match_term.h"

// The per-point work on one float at a time: a CUDA thread, or plain host code.
namespace rigfit::surface::scalar {

using namespace lanes;

#include "core/depth/surface/match_point-inl.h"

}  // namespace rigfit::surface::scalar
