#pragma once

#include <memory>

#include "service/batch.h"

namespace rigfit::batch {

// Serves a queue's status over HTTP for as long as it lives: a page at /, /status.json and /metrics.
class StatusPage {
 public:
  // Throws InputError if it cannot listen where the options say.
  StatusPage(const std::filesystem::path& queue, const PageOptions& options);
  ~StatusPage();

 private:
  struct Server;
  std::unique_ptr<Server> server_;
};

}  // namespace rigfit::batch
