// All the per-point work of picture_batch.h, in the order in which its parts need each other. See base/lanes.h.

#include "core/geometry/triple-inl.h"
#include "core/terms/pictures/colour-inl.h"
#include "core/terms/pictures/products-inl.h"
// These need those.
#include "core/terms/pictures/outline_point-inl.h"
#include "core/terms/pictures/track_point-inl.h"
