#pragma once

#include <string>

namespace rigfit {

// Whether an entry of a folder is hidden, or was put there by an operating system or a file server.
bool is_stray(const std::string& name);

}  // namespace rigfit
