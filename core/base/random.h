#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <random>
#include <utility>
#include <vector>

namespace rigfit {

// Seeded draws that are the same with every standard library, whose own distributions are not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double uniform(double low = 0, double high = 1) { return low + (high - low) * double(engine_() >> 11) * 0x1p-53; }

  double normal(double mean = 0, double sigma = 1) {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return mean + sigma * radius * std::cos(2 * std::numbers::pi * uniform());
  }

  std::size_t index(std::size_t count) { return engine_() % count; }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[index(left)]);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace rigfit
