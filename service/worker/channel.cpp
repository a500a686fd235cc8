#include "service/worker/channel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "service/jobs/wire.h"

namespace rigfit::batch {

void send_message(int socket, const std::string& message) {
  const std::string framed = encode(std::uint32_t(message.size())) + message;
  for (std::string_view rest = framed; !rest.empty();) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(socket, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0) return;
    rest.remove_prefix(sent);
  }
}

bool Inbox::fill(int socket) {
  std::array<char, 1 << 16> buffer;
  const ssize_t received = TEMP_FAILURE_RETRY(recv(socket, buffer.data(), buffer.size(), 0));
  if (received > 0) bytes_.append(buffer.data(), received);
  return received > 0;
}

std::optional<std::string> Inbox::next() {
  constexpr std::size_t kHeader = sizeof(std::uint32_t);
  if (bytes_.size() < kHeader || bytes_.size() < kHeader + decode<std::uint32_t>(bytes_)) return std::nullopt;
  std::string message = bytes_.substr(kHeader, decode<std::uint32_t>(bytes_));
  bytes_.erase(0, kHeader + message.size());
  return message;
}

}  // namespace rigfit::batch
