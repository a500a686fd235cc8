#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

namespace rigfit {

// A fault that only the user can mend, so that trying again is useless. Any other exception is a failure of ours.
class InputError : public std::runtime_error {
 public:
  InputError(const std::string& cause, const std::string& remedy) : std::runtime_error(cause + ". " + remedy + ".") {}
  InputError(const std::filesystem::path& file, const std::string& cause, const std::string& remedy)
      : InputError(file.string() + ": " + cause, remedy) {}
};

}  // namespace rigfit
