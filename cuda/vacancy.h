#pragma once

#include <cstddef>

namespace rigfit::cuda {

// What a card offers to new processes.
struct Vacancy {
  std::size_t free_bytes = 0;
  bool exclusive = false;  // its compute mode lets in only one at a time
};

Vacancy vacancy_of(int gpu);

}  // namespace rigfit::cuda
