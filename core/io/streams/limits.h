#pragma once

#include <cstddef>

namespace rigfit {

constexpr std::size_t kMaxSessionCameras = 32;

}  // namespace rigfit
