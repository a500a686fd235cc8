// usage: seeded_fuzzer CHANGES SEED...
// Reads each seed, and so many changed copies of it, which are the same on every run. Prints how many were accepted.
#include <array>
#include <fstream>
#include <iostream>
#include <iterator>
#include <random>
#include <string>

#include "tests/fuzz/readers.h"

namespace {

constexpr std::array<std::string_view, 14> kWords{"0",    "-1", "1e308", "1e-320", "4294967296", "null", "[]",
                                                  "\"\"", "{}", "\\",    "/*",     "\xff\xff",   "*a",   "&a "};

// Headers decide the most, and an archive's is at its end.
void change(std::string& content, std::mt19937& random) {
  if (content.empty()) return;
  const std::size_t near_end = random() % std::min<std::size_t>(content.size(), 160);
  const std::size_t at = std::array{near_end, content.size() - 1 - near_end, random() % content.size()}[random() % 3];
  const std::size_t length = 1 + random() % 16;
  const std::string_view word = kWords[random() % kWords.size()];
  const std::size_t number = content.find_first_of("-0123456789", at);
  const std::size_t kind = random() % 8;
  if (kind == 0) content.erase(at, length);
  if (kind == 1) content.insert(at, content.substr(random() % content.size(), length));
  if (kind == 2) content.resize(at);
  if (kind == 3) content[at] = char(random());
  if (kind == 4) content[at] ^= char(1 << random() % 8);
  if (kind == 5) content.replace(at, word.size(), word);
  if (kind > 5 && number != content.npos) {
    content.replace(number, content.find_first_not_of("-0123456789.e", number) - number, word);
  }
}

int count_accepted(const std::string& seed, int changes) {
  if (!rigfit::fuzz::read_input(seed)) throw std::runtime_error("the seed itself is refused");
  const std::string name = seed.substr(0, seed.find('\n') + 1);
  int accepted = 0;
  for (int run = 0; run < changes; ++run) {
    std::mt19937 random(run);
    std::string content = seed.substr(name.size());
    for (int times = 0; times <= run % 3; ++times) change(content, random);
    accepted += rigfit::fuzz::read_input(name + content);
  }
  return accepted;
}

}  // namespace

int main(int count, char** words) try {
  for (int index = 2; index < count; ++index) {
    std::ifstream file(words[index], std::ios::binary);
    std::cout << words[index] << ' ' << std::flush;
    std::cout << count_accepted({std::istreambuf_iterator<char>(file), {}}, std::stoi(words[1])) << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cout << error.what() << '\n';
  return 1;
}
