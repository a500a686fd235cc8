#include "service/jobs/wire.h"

#include <stdexcept>

namespace rigfit::batch {
namespace wire {
namespace {

constexpr unsigned kMore = 0x80;
constexpr const char* kDamaged = "a stored record or a worker's message is damaged";

}  // namespace

void put_part(std::string& bytes, std::string_view part) {
  std::size_t size = part.size();
  for (; size >= kMore; size /= kMore) bytes += char(size | kMore);
  bytes += char(size);
  bytes += part;
}

std::string_view take_part(std::string_view& bytes) {
  for (std::size_t size = 0, weight = 1; weight != 0; weight *= kMore) {
    const auto byte = static_cast<unsigned char>(take_bytes(bytes, 1)[0]);
    size += byte % kMore * weight;
    if (byte < kMore) return take_bytes(bytes, size);
  }
  throw std::runtime_error(kDamaged);
}

std::string_view take_bytes(std::string_view& bytes, std::size_t size) {
  if (size > bytes.size()) throw std::runtime_error(kDamaged);
  const std::string_view front = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return front;
}

}  // namespace wire

std::int64_t digest_of(std::string_view bytes) {
  std::uint64_t digest = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes) digest = (digest ^ byte) * 0x100000001b3;
  return std::int64_t(digest);
}

}  // namespace rigfit::batch
