#include "core/io/read_faults.h"

#include <cerrno>
#include <new>

namespace rigfit {

void throw_read_fault(const std::filesystem::path& path, const std::string& what, std::error_code error,
                      const std::string& remedy) {
  if (error == std::errc::not_enough_memory) throw std::bad_alloc();
  const std::string cause = what + ": " + error.message();
  if (is_about_the_path(error)) throw InputError(path, cause, remedy);
  throw ReadError(path, cause, remedy);
}

void rethrow_system_refusal(const std::filesystem::path& file) {
  // Libraries leave other codes behind from calls that were free to fail.
  for (const int code : {EACCES, EPERM, EIO, ESTALE, ETIMEDOUT, EMFILE, ENFILE, ENOMEM}) {
    if (errno != code) continue;
    throw_read_fault(file, "cannot be read", {code, std::generic_category()}, "Check its permissions and its disk");
  }
}

}  // namespace rigfit
