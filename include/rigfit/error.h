#pragma once

#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>

namespace rigfit {

// What kind of fault an error is. Unlike the wording of messages, these names stay from one version to the next.
enum class ErrorCode {
  usage,          // an option or an argument cannot be used
  missing,        // a file, or a part of one, is not there
  unreadable,     // the system would not give a file. That may pass without any file changing
  damaged,        // a file is cut short or corrupt
  invalid,        // a file holds something other than its format asks for
  unsupported,    // a sound file, of a kind that is not read
  over_limit,     // more than a stated limit
  mismatch,       // files that do not belong together
  wrong_unit,     // values that cannot be in the unit that they should have
  no_intrinsics,  // a camera's lens is needed, and is given nowhere
  no_frames,      // no depth or pictures that the job can use
  outdated,       // a result whose input has changed
  unwritable,     // an output cannot be written
};

// Such as "over_limit".
const char* name_of(ErrorCode code);

// what() is "<file>: <cause>. <remedy>." Any exception that is not one of these is a failure of rigfit's own.
class Error : public std::runtime_error {
 public:
  Error(const std::filesystem::path& file, const std::string& cause, const std::string& remedy, ErrorCode code);

  ErrorCode code() const { return parts_->code; }
  const std::filesystem::path& file() const { return parts_->file; }  // empty where no file is at fault
  const std::string& cause() const { return parts_->cause; }
  const std::string& remedy() const { return parts_->remedy; }

 private:
  struct Parts {
    std::filesystem::path file;
    std::string cause;
    std::string remedy;
    ErrorCode code;
  };
  std::shared_ptr<const Parts> parts_;  // so that copying cannot throw
};

// A fault that only the user can mend.
class InputError : public Error {
 public:
  InputError(const std::string& cause, const std::string& remedy, ErrorCode code = ErrorCode::usage)
      : Error({}, cause, remedy, code) {}
  InputError(const std::filesystem::path& file, const std::string& cause, const std::string& remedy,
             ErrorCode code = ErrorCode::invalid)
      : Error(file, cause, remedy, code) {}
};

// A file could not be written, as on a full disk. The job is sound, and may succeed later.
class OutputError : public Error {
 public:
  OutputError(const std::filesystem::path& file, const std::string& cause, const std::string& remedy)
      : Error(file, cause, remedy, ErrorCode::unwritable) {}
};

}  // namespace rigfit
