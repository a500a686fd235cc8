#include "core/io/arrays/npy_header.h"

#include <algorithm>
#include <charconv>

namespace rigfit {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kVersionBytes = 2;
constexpr std::size_t kMaxCount = std::size_t{1} << 48;

std::string_view without_leading(std::string_view text, std::string_view letters) {
  return text.substr(std::min(text.find_first_not_of(letters), text.size()));
}

// The header is a Python dictionary, such as {'descr': '<f8', 'fortran_order': False, 'shape': (3, 3), }.
std::string_view text_after(std::string_view dictionary, std::string_view key) {
  const std::size_t at = dictionary.find(key);
  if (at == dictionary.npos) return {};
  const std::size_t colon = dictionary.find(':', at);
  return colon == dictionary.npos ? std::string_view() : without_leading(dictionary.substr(colon + 1), " ");
}

bool parse_type(std::string_view text, NpyHeader& header) {
  if (text.starts_with('[')) return true;
  if (!text.starts_with('\'') && !text.starts_with('"')) return false;
  const std::size_t end = text.find(text[0], 1);
  if (end == text.npos) return false;
  header.big_endian = text[1] == '>';
  header.type = without_leading(text.substr(1, end - 1), "<>|=");
  return true;
}

bool parse_shape(std::string_view text, NpyHeader& header) {
  if (!text.starts_with('(')) return false;
  text.remove_prefix(1);
  // Python 2 wrote an L after each number.
  while (!(text = without_leading(text, " ,L")).starts_with(')')) {
    std::size_t length = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), length);
    if (error != std::errc() || length >= kMaxCount / std::max<std::size_t>(header.count, 1)) return false;
    header.shape.push_back(length);
    header.count *= length;
    text.remove_prefix(end - text.data());
  }
  return true;
}

}  // namespace

std::optional<NpyHeader> parse_npy_header(std::string_view bytes) {
  if (!bytes.starts_with(kMagic) || bytes.size() == kMagic.size()) return std::nullopt;
  const int version = std::uint8_t(bytes[kMagic.size()]);
  const std::size_t length_at = kMagic.size() + kVersionBytes;
  const std::size_t start = length_at + (version == 1 ? 2 : 4);
  if (version < 1 || version > 3 || bytes.size() < start) return std::nullopt;
  std::size_t length = 0;
  for (std::size_t at = start; at > length_at; --at) length = length << 8 | std::uint8_t(bytes[at - 1]);
  if (length > bytes.size() - start) return std::nullopt;

  const std::string_view dictionary = bytes.substr(start, length);
  const std::string_view order = text_after(dictionary, "fortran_order");
  NpyHeader header{.fortran_order = order.starts_with("True"), .data_offset = start + length};
  const bool whole = (header.fortran_order || order.starts_with("False")) &&
                     parse_type(text_after(dictionary, "descr"), header) &&
                     parse_shape(text_after(dictionary, "shape"), header);
  return whole ? std::optional(header) : std::nullopt;
}

}  // namespace rigfit
