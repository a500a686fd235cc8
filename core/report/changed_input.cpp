#include "core/report/changed_input.h"

#include "core/base/error.h"
#include "core/base/module.h"

namespace rigfit::report {

namespace fs = std::filesystem;

void refuse_changed_input(const fs::path& result_file, const fs::path& input) {
  static const std::string own_data = shared_file("");
  std::error_code error;
  if (input.native().starts_with(own_data) || !fs::is_regular_file(input, error)) return;
  // A time in the future comes from a wrong clock, and solving again would not help.
  const fs::file_time_type saved = fs::last_write_time(input);
  if (saved <= fs::last_write_time(result_file) || saved > fs::file_time_type::clock::now()) return;
  throw InputError(result_file, "is older than " + input.string() + ", which it was made from",
                   "Solve it again, with --report");
}

}  // namespace rigfit::report
