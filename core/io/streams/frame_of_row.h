#pragma once

#include <cstddef>
#include <map>

namespace rigfit {

// For each row of a recording that has one, its frame in a video or a stack.
using FrameOfRow = std::map<int, std::size_t>;

}  // namespace rigfit
