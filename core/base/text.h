#pragma once

#include <string>
#include <vector>

namespace rigfit {

std::string lower_case(std::string text);

// In lower case, without `_` and `-`.
std::string plain_key(std::string_view key);

// How many letters must be added, removed or replaced to turn one word into the other.
std::size_t edit_distance(const std::string& a, const std::string& b);

// The candidate that the fewest edits turn `word` into, for "did you mean" messages; empty if there are none.
std::string nearest_word(const std::string& word, const std::vector<std::string>& candidates);

}  // namespace rigfit
