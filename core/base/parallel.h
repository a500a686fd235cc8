#pragma once

#include <cstddef>
#include <functional>

namespace rigfit {

// Calls `body` for 0 to count - 1 on the available threads. If calls throw, the lowest index's exception is passed
// on, so that the error does not depend on timing.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

// The same for two unlike tasks.
void parallel_invoke(const std::function<void()>& first, const std::function<void()>& second);

// Runs `work` with its parallel loops held to `threads` threads; 0 means every core that the process may use.
void with_threads(int threads, const std::function<void()>& work);

// How many threads a parallel loop would have here.
int thread_count();

}  // namespace rigfit
