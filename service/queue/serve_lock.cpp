#include "service/queue/serve_lock.h"

#include <fcntl.h>

namespace rigfit::batch {
namespace {

std::string lock_file(const std::filesystem::path& queue) {
  return std::filesystem::canonical(queue).string() + "-lock";
}

Descriptor open_lock(const std::string& file, int flags) { return {open(file.c_str(), flags | O_CLOEXEC, 0666), file}; }

}  // namespace

ServeLock::ServeLock(const std::filesystem::path& queue) : file_(open_lock(lock_file(queue), O_RDWR | O_CREAT)) {}

bool ServeLock::try_to_take() {
  struct flock whole{.l_type = F_WRLCK};
  if (fcntl(file_, F_OFD_SETLK, &whole) == 0) return true;
  if (errno == EAGAIN || errno == EACCES) return false;
  throw std::system_error(errno, std::generic_category(), "cannot lock the queue");
}

bool is_served(const std::filesystem::path& queue) {
  const std::string file = lock_file(queue);
  struct flock whole{.l_type = F_RDLCK};
  return std::filesystem::exists(file) && fcntl(open_lock(file, O_RDONLY), F_OFD_GETLK, &whole) == 0 &&
         whole.l_type != F_UNLCK;
}

}  // namespace rigfit::batch
