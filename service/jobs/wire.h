#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

// Turns values into bytes and back, for workers' messages and stored records. Unlike JSON, it keeps a path that is not
// UTF-8. It takes numbers, strings, vectors, and structs that list their members in `fields`. A stored record may
// gain fields at its very end, which stay as they are where it lacks them. Any other change to a stored struct needs a
// new format version of the queue and of nightly's state.
namespace rigfit::batch {
namespace wire {

template <class T>
void put(std::string& bytes, const T& value) {
  if constexpr (std::is_scalar_v<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (requires { T::fields(value); }) {
    std::apply([&](const auto&... field) { (put(bytes, field), ...); }, T::fields(value));
  } else {
    put(bytes, std::uint32_t(value.size()));
    if constexpr (std::is_same_v<T, std::string>) {
      bytes += value;
    } else {
      for (const auto& element : value) put(bytes, element);
    }
  }
}

inline std::string_view cut(std::string_view& bytes, std::size_t size) {
  if (size > bytes.size()) throw std::runtime_error("a stored record or a worker's message is damaged");
  const std::string_view front = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return front;
}

template <class T>
void take(std::string_view& bytes, T& value) {
  if constexpr (std::is_scalar_v<T>) {
    cut(bytes, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  } else if constexpr (requires { T::fields(value); }) {
    std::apply([&](auto&... field) { ((bytes.empty() ? void() : take(bytes, field)), ...); }, T::fields(value));
  } else {
    std::uint32_t size = 0;
    take(bytes, size);
    if constexpr (std::is_same_v<T, std::string>) {
      value = cut(bytes, size);
    } else {
      if (size > bytes.size()) cut(bytes, size);  // throws
      while (size-- > 0) take(bytes, value.emplace_back());
    }
  }
}

}  // namespace wire

template <class T>
std::string encode(const T& value) {
  std::string bytes;
  wire::put(bytes, value);
  return bytes;
}

// No bytes give the default value.
template <class T>
T decode(std::string_view bytes) {
  T value{};
  if (!bytes.empty()) wire::take(bytes, value);
  return value;
}

// FNV-1a, which unlike std::hash is the same from one build to the next.
inline std::int64_t digest_of(std::string_view bytes) {
  std::uint64_t digest = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes) digest = (digest ^ byte) * 0x100000001b3;
  return std::int64_t(digest);
}

}  // namespace rigfit::batch
