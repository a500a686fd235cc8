#include "rigfit/error.h"

#include <array>

namespace rigfit {

const char* name_of(ErrorCode code) {
  constexpr std::array kNames{"usage",       "missing",    "unreadable", "damaged",    "invalid",
                              "unsupported", "over_limit", "mismatch",   "wrong_unit", "no_intrinsics",
                              "no_frames",   "outdated",   "unwritable"};
  static_assert(kNames.size() == std::size_t(ErrorCode::unwritable) + 1);
  return kNames.at(std::size_t(code));
}

Error::Error(const std::filesystem::path& file, const std::string& cause, const std::string& remedy, ErrorCode code)
    : std::runtime_error((file.empty() ? "" : file.string() + ": ") + cause + ". " + remedy + "."),
      parts_(std::make_shared<const Parts>(file, cause, remedy, code)) {}

}  // namespace rigfit
