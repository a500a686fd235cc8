#pragma once

#include <optional>
#include <string>

// Whole messages over the socket between a supervisor and a worker, which is the worker's standard input. The
// supervisor sends batches. The worker sends an empty message when it is ready, and then answers.
namespace rigfit::batch {

// If the other end has died, this does nothing; receiving tells of that.
void send_message(int socket, const std::string& message);

class Inbox {
 public:
  // Waits for more bytes. Returns false once the other end has gone.
  bool fill(int socket);
  std::optional<std::string> next();

 private:
  std::string bytes_;
};

}  // namespace rigfit::batch
