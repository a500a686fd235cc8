#pragma once

#include <filesystem>

#include "core/io/json_input.h"
#include "core/report/session/comparison.h"

namespace rigfit::report {

// The JSON that pages/session/session.ts declares. `result` is calib_ba.json.
std::string session_page_data(const Comparison& comparison, const JsonInput& result,
                              const std::filesystem::path& input);

}  // namespace rigfit::report
