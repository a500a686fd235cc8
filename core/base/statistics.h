#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

namespace rigfit {

// The value below which `fraction` of the values lie; NaN if there are none.
template <class T>
T quantile(std::vector<T> values, double fraction) {
  if (values.empty()) return std::numeric_limits<T>::quiet_NaN();
  const auto chosen = values.begin() + std::min(values.size() - 1, std::size_t(fraction * double(values.size())));
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

template <class T>
T median(std::vector<T> values) {
  return quantile(std::move(values), 0.5);
}

}  // namespace rigfit
