#pragma once

#include <cstddef>

namespace rigfit::cuda {

// The bytes of a card that no process has taken yet.
std::size_t free_memory(int gpu);

}  // namespace rigfit::cuda
