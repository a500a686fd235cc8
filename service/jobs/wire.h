#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

// Turns values into bytes and back, for workers' messages and stored records. Unlike JSON, it keeps a path that is not
// UTF-8. It takes numbers, strings, vectors, and structs that name their members in `fields`.
//
// A struct is stored as each field's name and value. Unknown names are passed over and missing fields keep their
// defaults, so fields may come and go. Those at their defaults are left out, so that a new one changes no record's
// bytes. Only a change to a field's name, type or default needs a new format of the queue and of nightly's state.
namespace rigfit::batch {
namespace wire {

// A part is its size, seven bits to a byte, and then its bytes. Taking throws where bytes are missing.
void put_part(std::string& bytes, std::string_view part);
std::string_view take_part(std::string_view& bytes);
std::string_view take_bytes(std::string_view& bytes, std::size_t size);

}  // namespace wire

template <class T>
std::string encode(const T& value) {
  std::string bytes;
  if constexpr (std::is_scalar_v<T>) {
    bytes.assign(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    bytes = value;
  } else if constexpr (requires { value.begin(); }) {
    for (const auto& element : value) wire::put_part(bytes, encode(element));
  } else {
    static const T defaults{};
    T::fields([&](std::string_view name, auto member) {
      const std::string field = encode(value.*member);
      if (field == encode(defaults.*member)) return;
      wire::put_part(bytes, name);
      wire::put_part(bytes, field);
    });
  }
  return bytes;
}

template <class T>
T decode(std::string_view bytes) {
  T value{};
  if constexpr (std::is_scalar_v<T>) {
    wire::take_bytes(bytes, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = bytes;
  } else if constexpr (requires { value.begin(); }) {
    while (!bytes.empty()) value.push_back(decode<typename T::value_type>(wire::take_part(bytes)));
  } else {
    while (!bytes.empty()) {
      const std::string_view stored = wire::take_part(bytes);
      const std::string_view field = wire::take_part(bytes);
      T::fields([&]<class Field>(std::string_view name, Field T::* member) {
        if (name == stored) value.*member = decode<Field>(field);
      });
    }
  }
  return value;
}

// FNV-1a, which unlike std::hash is the same from one build to the next.
std::int64_t digest_of(std::string_view bytes);

}  // namespace rigfit::batch
