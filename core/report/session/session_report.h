#pragma once

#include <filesystem>

#include "core/io/read_context.h"

namespace rigfit::report {

// Reads the result's session again, and writes the page, and the clouds and pictures that it has data for, beside the
// result.
void write_session_report(const std::filesystem::path& result_file, ReadContext reading);

}  // namespace rigfit::report
