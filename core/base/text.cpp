#include "core/base/text.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace rigfit {

std::string plain_key(std::string_view key) {
  std::string plain = lower_case(std::string(key));
  std::erase_if(plain, [](char letter) { return letter == '_' || letter == '-'; });
  return plain;
}

std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter != b[j - 1])}));
    }
  }
  return row.back();
}

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return char(std::tolower(letter)); });
  return text;
}

std::string nearest_word(const std::string& word, const std::vector<std::string>& candidates) {
  const auto distance = [&](const std::string& other) { return edit_distance(lower_case(word), lower_case(other)); };
  return candidates.empty() ? "" : *std::ranges::min_element(candidates, {}, distance);
}

}  // namespace rigfit
