#pragma once

#include <map>
#include <mutex>
#include <tuple>

#include "cuda/runtime.h"

namespace rigfit::cuda {

// A `Kit` of buffers with a `stream`, on loan while this lives. Allocating takes longer than solving, and freeing
// stalls every stream of the device, so each kit goes on to the next borrower on its GPU.
template <class Kit>
class Borrowed {
 public:
  // Also makes `gpu` the current device.
  explicit Borrowed(int gpu) {
    use_gpu(gpu);
    Shelf& spare = shelf();
    const std::scoped_lock lock(spare.mutex);
    if (!spare.kits.contains(gpu)) spare.kits.emplace(std::piecewise_construct, std::tuple(gpu), std::tuple<>());
    loan_ = spare.kits.extract(gpu);
  }

  ~Borrowed() {
    cudaStreamSynchronize(loan_.mapped().stream);  // a copy may still be reading the borrower's memory
    const std::scoped_lock lock(shelf().mutex);
    shelf().kits.insert(std::move(loan_));
  }

  Kit& operator*() const { return loan_.mapped(); }
  Kit* operator->() const { return &loan_.mapped(); }

 private:
  struct Shelf {
    std::mutex mutex;
    std::multimap<int, Kit> kits;
  };

  // Never destroyed: calling CUDA after main() is undefined.
  static Shelf& shelf() {
    static auto* const only = new Shelf;
    return *only;
  }

  typename std::multimap<int, Kit>::node_type loan_;
};

}  // namespace rigfit::cuda
