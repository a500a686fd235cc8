#pragma once

#include <chrono>
#include <utility>

namespace rigfit::bench {

class Stopwatch {
 public:
  // Seconds since the last lap, or since it was made.
  double lap() {
    const Clock::time_point before = std::exchange(last_, Clock::now());
    return std::chrono::duration<double>(last_ - before).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_ = Clock::now();
};

// The mean time of a piece of work over at least `seconds`, once it has warmed up. `repeat(times)` does it in doubling
// runs, so that a wait at the end of each counts for little.
template <class Repeat>
double seconds_each(const Repeat& repeat, double seconds) {
  repeat(1);
  Stopwatch watch;
  double spent = 0;
  for (int times = 1;; times *= 2) {
    repeat(times);
    spent += watch.lap();
    if (spent >= seconds) return spent / (2.0 * times - 1);
  }
}

}  // namespace rigfit::bench
