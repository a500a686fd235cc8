#pragma once

#include <filesystem>

#include "service/queue/descriptor.h"

namespace rigfit::batch {

// Lets one supervisor at a time run a queue. The kernel frees it however that process ends, so whoever takes it knows
// that the jobs marked as running are orphans.
class ServeLock {
 public:
  explicit ServeLock(const std::filesystem::path& queue);

  bool try_to_take();

 private:
  Descriptor file_;
};

// Whether a ServeLock is held. It takes no more than the right to read.
bool is_served(const std::filesystem::path& queue);

}  // namespace rigfit::batch
