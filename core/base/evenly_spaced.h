#pragma once

#include <iterator>
#include <vector>

namespace rigfit {

// The first, the last and others evenly between them.
inline std::vector<int> evenly_spaced(const std::vector<int>& items, int count) {
  if (std::ssize(items) <= count) return items;
  std::vector<int> chosen(count, items.back());
  for (int i = 0; i + 1 < count; ++i) chosen[i] = items[std::size_t(i * (double(items.size() - 1) / (count - 1)))];
  return chosen;
}

}  // namespace rigfit
