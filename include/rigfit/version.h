#pragma once

#include <string>

namespace rigfit {

std::string version();

}  // namespace rigfit
