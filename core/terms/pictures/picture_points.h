#pragma once

#include "core/terms/pictures/picture_batch.h"

// The per-point work on one float at a time: a CUDA thread, or plain host code.
namespace rigfit::pictures::scalar {

using namespace lanes;

#include "core/terms/pictures/picture_points-inl.h"

}  // namespace rigfit::pictures::scalar
