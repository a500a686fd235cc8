#pragma once

#include <algorithm>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "cuda/borrowed.h"
#include "cuda/runtime.h"

namespace rigfit::cuda {

// One session's stream and memory on a GPU, for kernels that turn a list of terms into sums. Several threads may use it
// at once.
class SessionKit {
 public:
  explicit SessionKit(int gpu) : gpu_(gpu), own_(gpu) {}

  // Where the device finds a copy of these values. The caller keeps them as they are until the next sum.
  const float* share(std::span<const float> borrowed) {
    constexpr std::size_t kSlabFloats = std::size_t{4} << 20;
    constexpr std::size_t kAlignment = 32;  // floats in a cache line
    const std::scoped_lock lock(mutex_);
    use_gpu(gpu_);
    for (; slab_ < own_->slabs.size() && used_ + borrowed.size() > own_->slabs[slab_].size(); ++slab_) used_ = 0;
    if (slab_ == own_->slabs.size()) own_->slabs.emplace_back(std::max(kSlabFloats, borrowed.size()));
    own_->slabs[slab_].upload(borrowed, own_->stream, used_);
    return own_->slabs[slab_].data() +
           std::exchange(used_, (used_ + borrowed.size() + kAlignment - 1) / kAlignment * kAlignment);
  }

  // Runs `kernel` with a block of `threads` for each term, and gives their sums, `stride` floats apart.
  template <class Term>
  std::vector<float> sum(void (*kernel)(const Term*, float*, int), int threads, std::span<const Term> terms,
                         int stride) {
    const std::span<const std::byte> bytes = std::as_bytes(terms);
    const std::size_t size = terms.size() * stride;
    const std::scoped_lock lock(mutex_);
    use_gpu(gpu_);
    own_->host_terms.make_room(bytes.size());
    own_->terms.make_room(bytes.size());
    own_->sums.make_room(size);
    own_->host_sums.make_room(size);
    std::ranges::copy(bytes, own_->host_terms.data());
    own_->terms.upload(own_->host_terms.first(bytes.size()), own_->stream);
    launch(kernel, unsigned(terms.size()), threads, own_->stream, reinterpret_cast<const Term*>(own_->terms.data()),
           own_->sums.data(), stride);
    own_->sums.download(own_->host_sums.first(size), own_->stream);
    own_->stream.wait();
    return {own_->host_sums.data(), own_->host_sums.data() + size};
  }

 private:
  struct Kit {
    Stream stream;
    std::vector<DeviceBuffer<float>> slabs;
    PinnedBuffer<std::byte> host_terms;
    DeviceBuffer<std::byte> terms;
    DeviceBuffer<float> sums;
    PinnedBuffer<float> host_sums;
  };

  int gpu_;
  std::mutex mutex_;
  Borrowed<Kit> own_;
  std::size_t slab_ = 0;
  std::size_t used_ = 0;  // of that slab
};

}  // namespace rigfit::cuda
