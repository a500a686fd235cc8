#include "service/queue/serve_lock.h"

#include <fcntl.h>

namespace rigfit::batch {
namespace {

Descriptor open_beside(const std::filesystem::path& queue) {
  const std::string file = std::filesystem::canonical(queue).string() + "-lock";
  return {open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666), file};
}

}  // namespace

ServeLock::ServeLock(const std::filesystem::path& queue) : file_(open_beside(queue)) {}

bool ServeLock::try_to_take() {
  struct flock whole{.l_type = F_WRLCK};
  if (fcntl(file_, F_OFD_SETLK, &whole) == 0) return true;
  if (errno == EAGAIN || errno == EACCES) return false;
  throw std::system_error(errno, std::generic_category(), "cannot lock the queue");
}

bool ServeLock::is_held_by_another() const {
  struct flock whole{.l_type = F_WRLCK};
  return fcntl(file_, F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

}  // namespace rigfit::batch
