#pragma once

#include "core/geometry/mesh.h"

namespace rigfit {

// The mesh with as few triangles as keep it within `tolerance` of what it was.
Mesh simplified(const Mesh& detailed, float tolerance);

// Much quicker, and only good enough to look at.
Mesh coarsened(Mesh mesh, std::size_t most_triangles);

}  // namespace rigfit
