#pragma once

#include <string>
#include <vector>

namespace rigfit {

std::string lower_case(std::string text);

// The candidate that the fewest edits turn `word` into, for "did you mean" messages; empty if there are none.
std::string nearest_word(const std::string& word, const std::vector<std::string>& candidates);

}  // namespace rigfit
