#pragma once

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace rigfit {

struct CloseStream {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};
using Stream = std::unique_ptr<std::FILE, CloseStream>;

inline std::error_code last_error() { return {errno, std::generic_category()}; }

}  // namespace rigfit
