#include "core/io/read_faults.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <new>

namespace rigfit {

void throw_read_fault(const std::filesystem::path& path, const std::string& what, std::error_code error,
                      const std::string& remedy) {
  if (error == std::errc::not_enough_memory) throw std::bad_alloc();
  throw InputError(path, what + ": " + error.message(), remedy,
                   is_about_the_path(error) ? ErrorCode::missing : ErrorCode::unreadable);
}

void rethrow_system_refusal(const std::filesystem::path& file) {
  // HDF5 loses errno while it looks for plugins that might open the file, so the first byte is tried again.
  int error = errno;
  const int descriptor = open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (char byte = 0; descriptor < 0 || pread(descriptor, &byte, 1, 0) < 0) error = errno;
  if (descriptor >= 0) close(descriptor);
  // Libraries leave other codes behind from calls that were free to fail.
  for (const int code : {EACCES, EPERM, EIO, ESTALE, ETIMEDOUT, EMFILE, ENFILE, ENOMEM}) {
    if (error != code) continue;
    throw_read_fault(file, "cannot be read", {code, std::generic_category()}, "Check its permissions and its disk");
  }
}

}  // namespace rigfit
